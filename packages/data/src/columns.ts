import { InputError } from '#api';
import type { Logger } from '#api';
import { list, quote } from './messages.js';
import { holdsNumbers, isWord } from './numbers.js';

export interface Column {
  readonly index: number;
  readonly name: string;
  /** From the first rows. */
  readonly cells: readonly string[];
}

/** What two spellings of one name have in common. */
export function nameKey(name: string): string {
  return name
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, ' ');
}

export function namedColumns(path: string, columns: readonly Column[], names: readonly string[]): Column[] {
  if (names.length === 0) throw new InputError('--columns is empty; name a column, or leave the option out');
  const chosen = names.map((name) => {
    const exact = columns.filter((column) => column.name === name.trim());
    const [match, rival] = exact.length ? exact : columns.filter((column) => nameKey(column.name) === nameKey(name));
    if (!match) {
      throw new InputError(`${path} has no column ${quote(name)}; its columns are ${list(columns.map((c) => c.name))}`);
    }
    if (rival) throw sameName(path, match, rival);
    return match;
  });
  const repeated = chosen.find((column, i) => chosen.indexOf(column) < i);
  if (repeated) throw new InputError(`--columns names ${quote(repeated.name)} twice`);
  return chosen;
}

export function numericColumns(path: string, columns: readonly Column[], logger: Logger): Column[] {
  const chosen = new Map<string, Column>();
  const others: string[] = [];
  for (const column of columns) {
    const rival = chosen.get(column.name);
    if (!holdsNumbers(column.cells)) others.push(describe(column));
    else if (rival) throw sameName(path, rival, column);
    else chosen.set(column.name, column);
  }
  if (chosen.size === 0) {
    throw new InputError(
      `${path} has no column of numbers, only ${list(others)}; if its cells are split wrongly, set --separator`,
    );
  }
  if (others.length) logger.warn(`left out the columns that are not numbers: ${list(others)}`);
  return [...chosen.values()];
}

function describe({ name, cells }: Column): string {
  const word = cells.find(isWord);
  return `${name} (${word === undefined ? `empty in the first ${cells.length} rows` : quote(word)})`;
}

function sameName(path: string, first: Column, second: Column): InputError {
  return new InputError(
    `${path}: columns ${first.index + 1} and ${second.index + 1} are both named ${quote(first.name)}; rename one`,
  );
}
