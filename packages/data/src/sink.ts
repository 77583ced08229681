import type { Source } from '#cells';

/** How one file writes its cells, which come in the order of the fields. */
export interface Binding extends Source {
  /** The fields whose text is true or false. In any other, those are words. */
  readonly truths?: readonly number[] | undefined;
}

/** Takes the rows of a part, whatever format they come from. `where` names a row, for a message. */
export interface RowSink {
  /** For each field, whether a plain number may be written straight to its place in `row`. */
  readonly numeric: readonly boolean[];
  /** For each field, whether it is a date, which `addColumns` also takes as seconds. */
  readonly dated?: readonly boolean[];
  readonly row: Float64Array;
  readonly dropMissing: boolean;
  /** If true, the next row has been counted as unwanted, and is not to be read. A format need not ask. */
  passes?(): boolean;
  /** Takes any other cell of the row in hand, or returns false to have the whole row given to `add`. */
  cell(field: number, bytes: Buffer, start: number, end: number, binding: Binding): boolean;
  /** Appends the row in hand. */
  keep(): void;
  drop(): void;
  /** Keeps a row, drops it, or says what is wrong with it. */
  add(cells: readonly unknown[], binding: Binding, where: () => string): void;
  /** Many rows, with a column for each field. A Float64Array has NaN for a missing cell, and a time as seconds. */
  addColumns(columns: readonly ArrayLike<unknown>[], binding: Binding, where: (row: number) => string): void;
}

/** Learns from a table's rows while the driver scans them. */
export interface RowWatch {
  /** For each field, whether it is taken to hold numbers. */
  readonly numeric: readonly boolean[];
  /** The fields whose values are still being learnt. The list may shrink during a scan. */
  readonly watched: readonly number[];
  /** The fields whose cells `see` and `seeColumns` look at. */
  readonly needed: readonly number[];
  /** A row need not be shown if this holds for all its watched cells. */
  knows(field: number, bytes: Buffer, start: number, end: number): boolean;
  /** Whether a watched field would learn nothing from any of these cells. */
  knowsAll(field: number, cells: ArrayLike<unknown>): boolean;
  /** Whether some of a watched field's cells can be judged only beside the other needed fields. */
  needsOthers(field: number, cells: ArrayLike<unknown>): boolean;
  see(cells: readonly unknown[], binding: Binding, where: () => string): void;
  seeColumns(
    columns: readonly (ArrayLike<unknown> | undefined)[],
    binding: Binding,
    where: (row: number) => string,
  ): void;
}

/** For each field, whether the watch can do with a double. A watched one may be an id of more digits than that holds. */
export function plainNumbers({ numeric, watched }: RowWatch): boolean[] {
  return numeric.map((isNumeric, field) => isNumeric && !watched.includes(field));
}
