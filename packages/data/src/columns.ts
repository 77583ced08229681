import { InputError } from '#api';
import { isWord, list, nameKey, quote } from '#cells';
import { UNDECODED } from './cell.js';
import { holdsNumbers } from './dense/column-type.js';

export interface Column {
  readonly index: number;
  readonly name: string;
  /** From the first rows. */
  readonly cells: readonly string[];
  /** Where the format declares one: "numbers", or what else the column holds. */
  readonly type?: string;
  /** Where the format has no first cells to show: the least and the greatest, if it tells them. */
  readonly extremes?: readonly string[];
}

/** Finds columns by their exact names, or else by another spelling. */
export function columnFinder(columns: readonly Column[], path: string): (name: string) => Column | undefined {
  const exact = groupBy(columns, (name) => name);
  const loose = groupBy(columns, nameKey);
  return (name) => {
    const [match, rival] = exact.get(name) ?? exact.get(name.trim()) ?? loose.get(nameKey(name)) ?? [];
    if (!match || !rival) return match;
    throw new InputError(
      `${path}: columns ${match.index + 1} and ${rival.index + 1} are both named ${quote(match.name)}; rename one`,
    );
  };
}

/** What the user names: a whole number that is no column's name is a position, from 1. */
export function namedColumns(
  path: string,
  columns: readonly Column[],
  names: readonly string[],
  byPosition = true,
): Column[] {
  const find = columnFinder(columns, path);
  return names.map((name) => {
    const match = find(name) ?? (byPosition && isPosition(name) ? columns[Number(name) - 1] : undefined);
    if (match) return match;
    const present = columns.map((column) => column.name);
    const fix = present.some((text) => text.includes(UNDECODED)) ? '; save the file as UTF-8' : '';
    throw new InputError(`${path} has no column ${quote(name)}; its columns are ${list(present)}${fix}`);
  });
}

export function isPosition(name: string): boolean {
  return /^\s*[1-9]\d*\s*$/.test(name);
}

export function isNumeric({ type, cells }: Column): boolean {
  return type ? type === 'numbers' : holdsNumbers(cells);
}

export function describe({ name, type, cells }: Column): string {
  const word = cells.find(isWord);
  return `${name} (${type ?? (word === undefined ? `empty in the first ${cells.length} rows` : quote(word))})`;
}

function groupBy(columns: readonly Column[], keyOf: (name: string) => string): Map<string, Column[]> {
  const groups = new Map<string, Column[]>();
  for (const column of columns) {
    const key = keyOf(column.name);
    groups.set(key, [...(groups.get(key)?.slice(0, 1) ?? []), column]);
  }
  return groups;
}
