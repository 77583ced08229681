import { isWord, quote } from '#cells';
import type { ListClues } from '../csv/clues.js';
import { faultAt, isWhole } from '../csv/sample.js';
import type { Row } from '../csv/sample.js';
import type { Shape } from '../csv/shape.js';
import type { OpenFile } from '../dense/reader.js';
import { chooseColumns, hasNames } from '../lists/choose-columns.js';
import type { Matrix } from '../lists/matrix-market.js';
import { cluesFor } from '../lists/options.js';
import type { ListOptions, Role } from '../lists/options.js';
import type { Use } from '../lists/plan-list.js';
import type { Notices } from '../table.js';
import { unusedWeights, weightColumn } from './weights.js';

/** Which edge or adjacency lists to read, and how. */
export interface GraphOptions extends ListOptions {
  /** By default edges, unless the file could as well be an adjacency list: that is refused. */
  format?: 'edges' | 'adjacency' | undefined;
  /** The column of the edges' weights, by name or by position from 1, or the key of NetworkX's attribute. */
  weight?: string | undefined;
  /** Adds the reverse of each edge that is no self-loop. */
  undirected?: boolean | undefined;
}

/** Gives a notice, unless one on this topic has been given. */
export type Tell = (topic: string, notice: string | undefined) => void;

const SOURCE: Role = {
  name: 'source',
  usual: /^(source|src|from|origin|start|citing)(node|vertex)?(id)?$|^(node|vertex|id)(1|a|from)$/,
};
const TARGET: Role = {
  name: 'target',
  usual: /^(target|tgt|dst|dest|destination|to|end|cited)(node|vertex)?(id)?$|^(node|vertex|id)(2|b|to)$/,
};
export const VERTEX: Role = { name: 'vertex', usual: /^(vertex|node|page|source|src|from)(id|name)?$|^(id|name)$/ };

const OTHER_FORMAT = /^p\s+[a-z]+\s+\d+\s+\d+$|^\*vertices\s+\d/i;
const MIN_COUNTED_EDGES = 5;
const NOT_AN_EDGE =
  ', but an edge is a source, a target and perhaps a weight; correct the line, or set --format adjacency for a vertex ' +
  'and its neighbours, or name the --columns or the --separator';

function rolesOf({ columns }: GraphOptions): Role[] {
  return [SOURCE, TARGET].map((role, i) => ({ ...role, given: columns?.[i] }));
}

export function edgeClues(options: GraphOptions): ListClues {
  return cluesFor(rolesOf(options));
}

export function decideEdges(
  file: OpenFile,
  matrix: Matrix | undefined,
  options: GraphOptions,
  logger: Notices,
  tell: Tell,
): Use {
  const { path, text } = file;
  const { columns, weight } = options;
  const bare = !hasNames(file) && !columns;
  if (text && !matrix) refuseOtherLists(path, text, bare, options);
  if (matrix && matrix.rows !== matrix.columns) {
    logger.warn(
      `${path} is a matrix of ${matrix.rows} by ${matrix.columns}, whose row and column of one number are read as one vertex`,
    );
  }
  const roles = rolesOf(options);
  const weighed = weight === undefined ? undefined : weightColumn(file, matrix, weight);
  const given = weighed === undefined ? [] : [{ name: 'weight', usual: /$./, given: file.columns[weighed]!.name }];
  const choice = {
    roles: [...roles, ...given],
    usualWidth: 3,
    flags: given.length ? '--columns and --weight' : '--columns',
  };
  const indexes = bare && weighed === undefined ? [0, 1] : chooseColumns(file, choice, logger);
  if (weight === undefined) tell('weight', unusedWeights(file, matrix, indexes));
  if (!text) return { indexes, valued: weight !== undefined };

  const named = text.above.includes(text.header!) ? text.names!.findLastIndex(Boolean) + 1 : undefined;
  const most = named ?? Math.max(columns ? 0 : 3, ...text.rows.map(({ cells }) => cells.length));
  const expected = named ? ` and the header ${most}; quote names, or set --format adjacency` : NOT_AN_EDGE;
  return {
    indexes,
    valued: weight !== undefined,
    rows: { least: 2, most, expected, rest: bare && weight === undefined && !matrix },
    check: (count) => {
      if (!named) checkSizeLine(path, text.rows, count, logger);
    },
  };
}

/** SNAP says so in a comment, KONECT with "% sym", and Gephi in a column. */
export function noteUndirected({ path, text, columns }: OpenFile, tell: Tell): void {
  const says = (line: string) =>
    /(?<!not )\b(un|non-?)directed\b(?!\W*(no|false)\b)|^%\s*sym\b|\bdirected\W+(no|false|0)\b/i.test(line);
  const word =
    [...(text?.comments ?? []), ...(text?.above ?? [])].find((row) => says(row.text))?.text ??
    columns
      .filter(({ name }) => /^(type|directed)$/i.test(name))
      .flatMap(({ name, cells, extremes }) => (extremes ?? cells).map((cell) => `${name}: ${cell}`))
      .find(says);
  if (word === undefined) return;
  tell(
    'undirected',
    `${path} says ${quote(word)}, but each edge is read one way; set --undirected unless it lists both ways`,
  );
}

function refuseOtherLists(path: string, { header, above, rows }: Shape, bare: boolean, options: GraphOptions): void {
  const { columns, format, separator } = options;
  refuseSigns(path, rows);
  const marked = [...above, ...rows].find(({ text }) => OTHER_FORMAT.test(text));
  if (marked && options.headerLine === undefined) {
    throw faultAt(
      path,
      marked,
      'is a line of DIMACS or Pajek; leave only a source, a target and any weight in each line',
    );
  }
  if (header && !format && !columns && header.cells.some((cell) => /^neighbou?rs$/i.test(cell))) {
    throw faultAt(path, header, 'looks like the header of an adjacency list; set --format adjacency or --format edges');
  }
  if (!bare) return;
  if (options.headerLine === undefined && startsWithTitle(rows)) {
    const fix = `set --header-line ${rows[0]!.line} for a title, or --header-line 0 for an edge`;
    throw faultAt(path, rows[0]!, `could be a title or an edge; ${fix}`);
  }
  const listed = !separator && rows.find(({ cells }) => hasNeighbourList(cells));
  if (listed) {
    const fix = 'set --format adjacency, or name the --separator if its cells are a source and a target';
    throw faultAt(path, listed, `looks like a vertex and its neighbours; ${fix}`);
  }
  const odd = rows.find(({ cells }) => cells.length < 2 || cells.length > 3);
  if (odd && odd === rows[0] && rows.length > 1 && odd.cells.length === 1 && isWhole(odd.cells[0])) {
    throw faultAt(
      path,
      odd,
      `has 1 cell; set --header-line ${odd.line} if it is the graph's size, or --format adjacency if it is a vertex`,
    );
  }
  if (odd)
    throw faultAt(path, odd, `has ${odd.cells.length} ${odd.cells.length === 1 ? 'cell' : 'cells'}${NOT_AN_EDGE}`);
  if (!format && options.weight === undefined && !isWiderSize(rows) && couldBeAdjacency(rows)) {
    const row = rows.find(({ cells }) => cells.length === 3)!;
    throw faultAt(path, row, 'could be a weighted edge or two neighbours; set --format edges or --format adjacency');
  }
}

/** Such as "Export 2024" above numbered vertices, none of which it names. */
function startsWithTitle([first, ...rest]: readonly Row[]): boolean {
  const isOther = (name: string) => isWhole(name) && !first!.cells.includes(name);
  return rest.length > 1 && isWord(first!.cells[0]!) && rest.every(({ cells }) => cells.slice(0, 2).every(isOther));
}

function hasNeighbourList([vertex = '', neighbours = '']: readonly string[]): boolean {
  return vertex.endsWith(':') || (isWhole(vertex) && /^\d+([,;]\s*\d+)+$/.test(neighbours));
}

/** An adjacency list gives each vertex one line, and its third cells are names like the others. */
export function couldBeAdjacency(rows: readonly Row[], declared = false): boolean {
  const thirds = rows.flatMap(({ cells }) => cells[2] ?? []);
  if (thirds.length === 0 || new Set(rows.map(({ cells }) => cells[0])).size < rows.length) return false;
  if (!declared && thirds.length === rows.length && rows.length > 2 && new Set(thirds).size === 1) return false;
  const names = new Set(rows.flatMap(({ cells }) => cells.slice(0, 2)));
  const numbered = [...names].some(isWhole);
  return thirds.every((cell) => names.has(cell) || (declared && isWord(cell)) || (numbered && isWhole(cell)));
}

/** Many files open with the numbers of vertices and edges. A short list may do so by chance. */
function checkSizeLine(path: string, rows: readonly Row[], count: number, logger: Notices): void {
  const [first, ...rest] = rows;
  const [vertices, edges] = [Number(first!.cells[0]), Number(first!.cells.at(-1))];
  const within = (cell: number) => rest.every(({ cells }) => Number(cells[cell]) <= vertices);
  // Some list each edge in both directions, and count it once.
  if ((edges !== count - 1 && 2 * edges !== count - 1) || count < 3 || !within(0)) return;
  const fix = `set --header-line ${first!.line} to skip it, or --header-line 0 for an edge`;
  const doubt = faultAt(path, first!, `could be an edge or the numbers of vertices and edges; ${fix}`);
  if (edges === count - 1 && (edges >= MIN_COUNTED_EDGES || isWiderSize(rows))) throw doubt;
  const isVertex = (name: string | undefined) => rest.some(({ cells }) => cells[0] === name || cells[1] === name);
  if (within(1) && edges > 1 && vertices > 2 && isVertex(String(vertices - 1))) logger.warn(doubt.message);
}

/** As in Matrix Market without its banner: rows, columns and entries, above pairs. */
function isWiderSize([first, ...rest]: readonly Row[]): boolean {
  const [rows, columns, entries] = first!.cells;
  return (
    rows === columns &&
    Number(entries) >= rest.length &&
    rest.length > 1 &&
    rest.every(({ cells }) => cells.length === 2)
  );
}

export function refuseSigns(path: string, rows: readonly Row[]): void {
  const row = rows.find(({ cells }) => /^(--|-+>|=>|→|:)$/.test(cells[1] ?? '') || /\s(-+>|--)\s/.test(cells[0]!));
  if (row) throw faultAt(path, row, 'has a sign between its names; leave only spaces, tabs, commas or semicolons');
  const wrapped = ({ cells }: Row) => /^[([{][^)\]}]*$/.test(cells[0]!) && /[)\]}]$/.test(cells.at(-1)!);
  const listed = 2 * rows.filter(wrapped).length > rows.length && rows.find(wrapped);
  if (listed) throw faultAt(path, listed, 'is in brackets, which would be part of the names; delete them');
}
