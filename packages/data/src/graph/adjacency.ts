import { InputError } from '#api';
import { isNumber } from '#cells';
import type { ListClues } from '../csv/clues.js';
import { faultAt, isWhole } from '../csv/sample.js';
import type { Row } from '../csv/sample.js';
import type { OpenFile } from '../dense/reader.js';
import type { Matrix } from '../lists/matrix-market.js';
import { cluesFor } from '../lists/options.js';
import type { Use } from '../lists/plan-list.js';
import type { Notices } from '../table.js';
import { ANY_SEPARATOR } from '../text/dialect.js';
import { VERTEX, couldBeAdjacency, refuseSigns } from './layout.js';

const NEIGHBOURS = {
  name: 'neighbours',
  usual: /^(neighbou?r|target|link|outlink|successor|adjacent)s?\d?$|^to$/,
};

export const ADJACENCY_CLUES: ListClues = { ...cluesFor([VERTEX, NEIGHBOURS]), ragged: true, separator };

export function decideAdjacency({ path, text }: OpenFile, matrix: Matrix | undefined, logger: Notices): Use {
  if (!text || matrix) {
    throw new InputError(
      `${path} is read as one edge in each row; leave out --format adjacency, and give each neighbour a row`,
    );
  }
  const { rows } = text;
  refuseSigns(path, rows);
  const triple = rows.find(({ cells }) => cells.length === 3 && isNumber(cells[2]!));
  const weighted =
    rows.find(({ cells: [vertex, , third = ''] }) => isWhole(vertex) && /^-?\d+\.\d+$/.test(third)) ??
    (rows.every(({ cells }) => cells.length <= 3) && !couldBeAdjacency(rows, true) && triple);
  if (weighted) {
    throw faultAt(
      path,
      weighted,
      'looks like an edge and its weight; set --format edges, or give each vertex one line',
    );
  }
  if (
    rows.length > 2 &&
    rows.every(({ cells }) => cells.length === rows.length && cells.every((cell) => /^[01]$/.test(cell)))
  ) {
    throw faultAt(path, rows[0]!, 'looks like a row of an adjacency matrix; write a vertex and then its neighbours');
  }
  if (rows.length > 1 && rows.every(({ cells }) => cells.at(-1) === '-1')) {
    throw faultAt(path, rows[0]!, 'ends in -1, as every row does, which would be a vertex; delete it from each');
  }
  const joined = rows.find(({ cells }) => cells.some((cell) => /^\[?\d+([\s,;]+\d+)+\]?$|^\[\d*\]?$/.test(cell)));
  if (joined) throw faultAt(path, joined, 'has a list in one cell; delete its quotes or brackets');

  const check = (count: number) => {
    const [first, next] = rows;
    if (
      count < 3 ||
      first!.cells.length > 2 ||
      first!.cells[0] !== String(count - 1) ||
      !/^[01]$/.test(next!.cells[0]!)
    )
      return;
    const fix = `set --header-line ${first!.line} if it is the graph's size, or --header-line 0 if it is not`;
    logger.warn(faultAt(path, first!, `is read as a vertex; ${fix}`).message);
  };
  return { indexes: [0], rows: { least: 0, most: Infinity, rest: true }, check };
}

/** The vertex is often set off by another mark than its neighbours are: `1: 2, 3`. */
function separator(rows: readonly Row[], found: string): string {
  const most = (pattern: RegExp) => 2 * rows.filter(({ text }) => pattern.test(text)).length > rows.length;
  if (found === '::') return found;
  const listed =
    rows.some(({ text }) => /^[^\s,]+\t[^\s,]+,/.test(text)) && !rows.some(({ text }) => /\t.*\t/.test(text));
  return listed || most(/^[\d\s,;:]+$/) || most(/^[^\s,;]+:(\s|$)/) ? ANY_SEPARATOR : found;
}
