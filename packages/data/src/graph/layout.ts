import { InputError } from '#api';
import { chooseColumns } from '../lists/choose-columns.js';
import { splitHeader } from '../lists/header.js';
import { ANY_SEPARATOR } from '../lists/line-cells.js';
import type { ListOptions, Role, SampleRow } from '../lists/options.js';
import { layoutOf } from '../lists/plan-list.js';
import type { ListFile, ListLayout } from '../lists/plan-list.js';
import { detectSeparator, faultAt, isWhole, splitLines } from '../lists/sample.js';
import { isNumber, isWord } from '../numbers.js';
import type { Notices } from '../table.js';

export interface GraphOptions extends ListOptions {
  /** By default edges, unless the file could as well be an adjacency list: that is refused. */
  format?: 'edges' | 'adjacency' | undefined;
}

export interface GraphLayout extends ListLayout {
  readonly adjacency: boolean;
  /** The most cells in a row of an edge list. */
  readonly width: number;
  /** Whether a third cell must be a weight, because neither a header nor the user says what it is. */
  readonly weighted: boolean;
}

const SOURCE: Role = {
  name: 'source',
  usual: /^(source|src|from|origin|start|citing)(node|vertex)?(id)?$|^(node|vertex|id)(1|a|from)$/,
};
const TARGET: Role = {
  name: 'target',
  usual: /^(target|tgt|dst|dest|destination|to|end|cited)(node|vertex)?(id)?$|^(node|vertex|id)(2|b|to)$/,
};
const NEIGHBOURS: Role = {
  name: 'neighbours',
  usual: /^(neighbou?r|target|link|outlink|successor|adjacent)s?\d?$|^to$/,
};
export const VERTEX: Role = { name: 'vertex', usual: /^(vertex|node|page|source|src|from)(id|name)?$|^(id|name)$/ };

const MIN_COUNTED_EDGES = 5;

export function decideEdges(file: ListFile, options: GraphOptions, logger: Notices): GraphLayout | undefined {
  const { path, lines } = file;
  const { columns, format, headerLine } = options;
  const separator = options.separator ?? detectSeparator(lines);
  const roles = [SOURCE, TARGET].map((role, i) => ({ ...role, given: columns?.[i] }));
  const split = splitHeader(splitLines(lines, separator), { path, roles, headerLine }, logger);
  const { header, rows } = split;
  if (rows.length === 0) return undefined;
  refuseSigns(path, rows);

  const bare = !header && !columns;
  const listed = bare && !options.separator && rows.find(({ cells }) => hasNeighbourList(cells));
  if (listed) {
    const fix = 'set --format adjacency, or name the --separator if its cells are a source and a target';
    throw faultAt(path, listed, `looks like a vertex and its neighbours; ${fix}`);
  }
  const odd = rows.find(({ cells }) => cells.length < 2 || cells.length > 3);
  if (bare && odd) throw faultAt(path, odd, notAnEdge(odd.cells.length));
  if (bare && !format && couldBeAdjacency(rows)) {
    const row = rows.find(({ cells }) => cells.length === 3)!;
    throw faultAt(path, row, 'could be a weighted edge or two neighbours; set --format edges or --format adjacency');
  }
  if (header && !format && !columns && header.cells.some((cell) => /^neighbou?rs$/i.test(cell))) {
    throw faultAt(path, header, 'looks like the header of an adjacency list; set --format adjacency or --format edges');
  }
  if (bare && headerLine === undefined && countsEdges(rows, file.lineCount)) {
    const fix = `set --header-line ${rows[0]!.line} to skip it, or --header-line 0 for an edge`;
    throw faultAt(path, rows[0]!, `could be an edge or the numbers of vertices and edges; ${fix}`);
  }
  const indexes = bare ? [0, 1] : chooseColumns(split, { path, roles, usualWidth: 3, flags: '--columns' }, logger);
  const widest = Math.max(...rows.map(({ cells }) => cells.length));
  const width = header?.cells.length ?? (bare ? 3 : widest);
  return { ...layoutOf(split, separator, indexes), adjacency: false, width, weighted: bare };
}

export function notAnEdge(cells: number): string {
  return (
    `has ${cells} ${cells === 1 ? 'cell' : 'cells'}, but an edge is a source, a target and perhaps a weight; ` +
    `correct the line, or set --format adjacency for a vertex and its neighbours, or ${cells > 1 ? '--columns' : '--separator'}`
  );
}

export function decideAdjacency(file: ListFile, options: GraphOptions, logger: Notices): GraphLayout | undefined {
  const { path, lines } = file;
  if (options.columns) throw new InputError('--columns is for edge lists; an adjacency list uses every cell');
  const separator = options.separator ?? adjacencySeparator(file);
  const clues = { path, roles: [VERTEX, NEIGHBOURS], headerLine: options.headerLine, ragged: true };
  const split = splitHeader(splitLines(lines, separator), clues, logger);
  const { rows } = split;
  if (rows.length === 0) return undefined;
  refuseSigns(path, rows);

  const triple = rows.find(({ cells }) => cells.length === 3 && isNumber(cells[2]!));
  const weighted =
    rows.find(({ cells: [vertex, , third = ''] }) => isWhole(vertex!) && /^-?\d+\.\d+$/.test(third)) ??
    (rows.every(({ cells }) => cells.length <= 3) && !couldBeAdjacency(rows, true) && triple);
  if (weighted) {
    throw faultAt(
      path,
      weighted,
      'looks like an edge and its weight; set --format edges, or give each vertex one line',
    );
  }
  if (rows.length > 2 && rows.every(({ cells }) => cells.length === rows.length && cells.every(isBit))) {
    throw faultAt(path, rows[0]!, 'looks like a row of an adjacency matrix; write a vertex and then its neighbours');
  }
  if (rows.length > 1 && rows.every(({ cells }) => cells.at(-1) === '-1')) {
    throw faultAt(path, rows[0]!, 'ends in -1, as every row does, which would be a vertex; delete it from each');
  }
  const joined = rows.find(({ cells }) => cells.some((cell) => /^\[?\d+([\s,;]+\d+)+\]?$|^\[\d*\]?$/.test(cell)));
  if (joined) throw faultAt(path, joined, 'has a list in one cell; delete its quotes or brackets');
  return { ...layoutOf(split, separator, []), adjacency: true, width: 0, weighted: false };
}

/** The vertex is often set off by another mark than its neighbours are: `1: 2, 3`. */
function adjacencySeparator({ lines }: ListFile): string {
  const most = (pattern: RegExp) => 2 * lines.filter(({ text }) => pattern.test(text)).length > lines.length;
  const separator = detectSeparator(lines);
  if (separator === '::') return separator;
  const listed =
    lines.some(({ text }) => /^[^\s,]+\t[^\s,]+,/.test(text)) && !lines.some(({ text }) => /\t.*\t/.test(text));
  return listed || most(/^[\d\s,;:]+$/) || most(/^\s*[^\s,;]+:(\s|$)/) ? ANY_SEPARATOR : separator;
}

function isBit(cell: string): boolean {
  return cell === '0' || cell === '1';
}

function hasNeighbourList([vertex = '', neighbours = '']: readonly string[]): boolean {
  return vertex.endsWith(':') || (isWhole(vertex) && /^\d+([,;]\s*\d+)+$/.test(neighbours));
}

/** An adjacency list gives each vertex one line, and its third cells are names like the others. */
function couldBeAdjacency(rows: readonly SampleRow[], declared = false): boolean {
  const thirds = rows.flatMap(({ cells }) => cells[2] ?? []);
  if (thirds.length === 0 || new Set(rows.map(({ cells }) => cells[0])).size < rows.length) return false;
  if (!declared && thirds.length === rows.length && rows.length > 2 && new Set(thirds).size === 1) return false;
  const names = new Set(rows.flatMap(({ cells }) => cells.slice(0, 2)));
  const numbered = [...names].some(isWhole);
  return thirds.every((cell) => names.has(cell) || (declared && isWord(cell)) || (numbered && isWhole(cell)));
}

/** Many files open with the numbers of vertices and edges. */
function countsEdges(rows: readonly SampleRow[], lineCount: number): boolean {
  const { cells } = rows[0]!;
  const [vertices, edges] = [Number(cells[0]), Number(cells.at(-1))];
  const within = (row: SampleRow) => Number(row.cells[0]) <= vertices;
  return edges === lineCount - 1 && edges >= MIN_COUNTED_EDGES && rows.every(within);
}

function refuseSigns(path: string, rows: readonly SampleRow[]): void {
  const row = rows.find(({ cells }) => /^(--|-+>|=>|→|:)$/.test(cells[1] ?? '') || /\s(-+>|--)\s/.test(cells[0]!));
  if (row) throw faultAt(path, row, 'has a sign between its names; leave only spaces, tabs, commas or semicolons');
  const wrapped = ({ cells }: SampleRow) => /^[([{][^)\]}]*$/.test(cells[0]!) && /[)\]}]$/.test(cells.at(-1)!);
  const listed = 2 * rows.filter(wrapped).length > rows.length && rows.find(wrapped);
  if (listed) throw faultAt(path, listed, 'is in brackets, which would be part of the names; delete them');
}
