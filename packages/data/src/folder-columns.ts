import { isUtf8 } from 'node:buffer';
import { dirname, sep } from 'node:path';
import { nameKey } from '#cells';
import type { Column } from './columns.js';

export const FOLDER = "a folder's name";

/** A value that every row of a file has. */
export interface FolderCell {
  readonly value: string | null;
}

/**
 * Hive, Spark and Arrow keep a column in the names of folders, such as `year=2024`, and leave it out of the files.
 * `sourceOf` turns the index of such a column into its value.
 */
export function withFolderColumns(path: string, own: readonly Column[]) {
  const taken = new Set(own.map(({ name }) => nameKey(name)));
  const values = new Map<string, string | null>();
  for (const folder of dirname(path).split(sep)) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (key === undefined || taken.has(nameKey(unescape(key)))) continue;
    values.set(unescape(key), value === '__HIVE_DEFAULT_PARTITION__' || value === '' ? null : unescape(value!));
  }
  const cells = [...values.values()];
  const added = [...values].map(([name, value], i) => ({
    index: own.length + i,
    name,
    cells: [value ?? ''],
    type: FOLDER,
  }));
  const sourceOf = (index: number): number | FolderCell =>
    index < own.length ? index : { value: cells[index - own.length] ?? null };
  return { columns: [...own, ...added] as Column[], sourceOf };
}

/** An escape that is not UTF-8, such as %E9, stays as it is written, so that two names never become one. */
function unescape(name: string): string {
  return name.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
    return isUtf8(bytes) ? bytes.toString() : escapes;
  });
}
