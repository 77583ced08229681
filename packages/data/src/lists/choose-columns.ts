import { InputError } from '#api';
import { namedColumns } from '../columns.js';
import { list, quote } from '../messages.js';
import type { Notices } from '../table.js';
import { isUsual } from './header.js';
import type { Split } from './header.js';
import type { Role } from './options.js';
import { commonestWidth, isWhole } from './sample.js';

const NEVER_USED = /^(|unnamed: 0|index|time ?(stamp)?|date|weight)$/i;

export interface Choice {
  readonly path: string;
  readonly roles: readonly Role[];
  /** With more columns than this, their order says nothing. */
  readonly usualWidth: number;
  /** The flags that choose. */
  readonly flags: string;
}

/** The column of each role: the user's choice, else one with a usual name, else the first that is left. */
export function chooseColumns({ header, rows }: Split, choice: Choice, logger: Notices): number[] {
  const { path, roles, usualWidth, flags } = choice;
  const width = header?.cells.length ?? Math.max(commonestWidth(rows), roles.length);
  const names = Array.from({ length: width }, (_, index) => header?.cells[index] ?? `column${index + 1}`);
  const columns = names.map((name, index) => ({ index, name, cells: [] }));
  const chosen = roles.map(({ given }) => {
    if (given === undefined) return undefined;
    const position = isWhole(given) && !names.includes(given) ? columns[Number(given) - 1] : undefined;
    return (position ?? namedColumns(path, columns, [given])[0]!).index;
  });
  const twice = chosen.find((index, role) => index !== undefined && chosen.indexOf(index) < role);
  if (twice !== undefined) throw new InputError(`${flags} name the column ${quote(names[twice]!)} twice`);

  const free = () => columns.filter(({ index }) => !chosen.includes(index));
  for (const [i, role] of header ? roles.entries() : []) {
    const [match, rival] = free().filter(({ name }) => isUsual(role, name));
    if (!rival) chosen[i] ??= match?.index;
  }
  const guessed = roles.filter((_, i) => chosen[i] === undefined);
  const left = free().filter(({ name }) => !NEVER_USED.test(name));
  // With a column to spare, one called id numbers the rows.
  if (left.length > guessed.length && roles.length > 1 && /^id$/i.test(left[0]!.name)) left.shift();
  const unnamed = names.filter((name) => name === '').length;
  if (guessed.length > left.length || (guessed.length > 0 && width - unnamed > usualWidth)) {
    throw new InputError(
      `${path} has the columns ${list(names)}; say which hold the ${list(guessed.map(({ name }) => name))} with ${flags}`,
    );
  }
  const indexes = chosen.map((index) => index ?? left.shift()!.index);
  if (header && guessed.length > 0) {
    const uses = roles.map(({ name }, i) => `${quote(names[indexes[i]!]!)} as the ${name}`);
    logger.warn(`${path}: using ${list(uses)}; choose others with ${flags}`);
  }
  return indexes;
}
