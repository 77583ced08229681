import { isUtf8 } from 'node:buffer';
import { UNDECODED } from '../cell.js';
import type { RowShape } from '../dense/reader.js';
import type { FolderCell } from '../folder-columns.js';
import type { Binding } from '../sink.js';
import { notUtf8 } from '../text/other-formats.js';

/** How to read the rows of one file. It is decided once, so that no two partitions can disagree. */
export interface Layout extends RowShape {
  /** For each field its cell, or what a folder's name says. */
  readonly sources: readonly (number | FolderCell)[];
  /** Of the fields' columns. */
  readonly names: readonly string[];
  /** For what `fieldsIn` returns. */
  readonly binding: Binding;
  readonly firstLine: number;
}

/** The text of each field in a row, and then of the cells that `rest` takes. */
export function fieldsIn(record: Buffer, cells: readonly string[], layout: Layout, where: () => string): string[] {
  const { sources, names, rest } = layout;
  const fields = sources.map((source) => (typeof source === 'number' ? (cells[source] ?? '') : (source.value ?? '')));
  const all = rest ? fields.concat(cells.slice(sources.length).filter(Boolean)) : fields;
  const garbled = all.findIndex((text) => text.includes(UNDECODED));
  // Sound UTF-8 may also hold that character, left by an earlier conversion.
  if (garbled >= 0 && !isUtf8(record)) throw notUtf8(where(), names[garbled] ?? `column${garbled + 1}`);
  return all;
}
