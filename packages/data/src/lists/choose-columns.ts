import { InputError } from '#api';
import { list, quote } from '#cells';
import { namedColumns } from '../columns.js';
import type { Column } from '../columns.js';
import type { OpenFile } from '../dense/reader.js';
import { FOLDER } from '../folder-columns.js';
import type { Notices } from '../table.js';
import { isUsual } from './options.js';
import type { Role } from './options.js';

const NEVER_GUESSED = /^(unnamed: 0|index|time ?(stamp)?|date|weight)$/i;
const WEIGHT = /(^|[^a-z])(w|wt|weights?)$/i;

export interface Choice {
  readonly roles: readonly Role[];
  /** With more columns than this, their order says nothing. */
  readonly usualWidth: number;
  /** The flags that choose. */
  readonly flags: string;
}

export function hasNames({ text }: OpenFile): boolean {
  return !text || text.names !== undefined;
}

/** The column of each role: the user's choice, else one with a usual name, else the first that is left. */
export function chooseColumns(file: OpenFile, { roles, usualWidth, flags }: Choice, logger: Notices): number[] {
  const { path, columns, text } = file;
  const chosen = roles.map(({ given }) => (given === undefined ? undefined : namedColumns(path, columns, [given])[0]));
  const twice = chosen.find((column, role) => column && chosen.indexOf(column) < role);
  if (twice) throw new InputError(`${flags} name the column ${quote(twice.name)} twice`);

  const free = () => columns.filter((column) => !chosen.includes(column));
  for (const [i, role] of hasNames(file) ? roles.entries() : []) {
    const matches = free().filter(({ name }) => isUsual(role, name));
    const own = matches.filter(({ type }) => type !== FOLDER);
    const [match, rival] = own.length > 0 ? own : matches;
    if (!rival) chosen[i] ??= match;
  }
  const guessed = roles.filter((_, i) => chosen[i] === undefined);
  const isOrdinary = ({ index, type }: Column) => text?.names?.[index] !== '' && !/index|folder/.test(type ?? '');
  const left = free().filter(
    (column) => isOrdinary(column) && !NEVER_GUESSED.test(column.name) && column.type !== 'times',
  );
  // With a column to spare, one called id numbers the rows.
  if (left.length > guessed.length && roles.length > 1 && /^id$/i.test(left[0]!.name)) left.shift();
  if (guessed.length > left.length || (guessed.length > 0 && columns.filter(isOrdinary).length > usualWidth)) {
    const names = list(columns.map(({ name }) => name));
    throw new InputError(
      `${path} has the columns ${names}; say which hold the ${list(guessed.map(({ name }) => name))} with ${flags}`,
    );
  }
  const used = chosen.map((column) => column ?? left.shift()!);
  const isBorrowed = text?.names && !text.header && used.some(({ index }, i) => index !== i);
  if (isBorrowed || (hasNames(file) && guessed.length > 0)) {
    const uses = roles.map(({ name }, i) => `${quote(used[i]!.name)} as the ${name}`);
    logger.warn(
      `${path}: using ${list(uses)}${isBorrowed ? ', as in the first file' : ''}; choose others with ${flags}`,
    );
  }
  return used.map(({ index }) => index);
}

export function isWeight({ name }: Column): boolean {
  return WEIGHT.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' '));
}
