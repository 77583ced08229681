import { isWord, nameKey } from '#cells';
import type { ListClues } from '../csv/clues.js';

/** How to read files with one edge, vertex or rating in each row: delimited text, JSON or Parquet. */
export interface ListOptions {
  /** Files, folders and globs, read as one list. A relative path starts at the driver's working directory. */
  files: readonly string[];
  /** The columns that hold the names: by their header, or by their position from 1. */
  columns?: readonly string[] | undefined;
  /** One character or `::`. A space stands for any run of spaces and tabs. Detected if omitted, as is `headerLine`. */
  separator?: string | undefined;
  /** The line that names the columns, from 1, or 0 if there is none. Lines above it are skipped. */
  headerLine?: number | undefined;
}

/** A column that a kind of list needs. */
export interface Role {
  readonly name: string;
  /** Matches what headers call it, in lower case and with letters and digits only. */
  readonly usual: RegExp;
  /** The user's choice. */
  readonly given?: string | undefined;
  /** What the training files called it. */
  readonly earlier?: string | undefined;
}

export function isUsual({ usual, earlier }: Role, cell: string): boolean {
  const key = nameKey(cell);
  return usual.test(key.replace(/[^\p{L}\p{N}]/gu, '')) || (earlier !== undefined && key === nameKey(earlier));
}

/** `roles` are the columns of names. */
export function cluesFor(roles: readonly Role[]): ListClues {
  const names = (role: Role, cell: string) => isUsual(role, cell) || nameKey(cell) === nameKey(role.given ?? '');
  return {
    nameCount: roles.length,
    namesColumns: (cells) => roles.every((role) => cells.some((cell) => isWord(cell) && names(role, cell))),
  };
}
