export interface TableOptions {
  /** A CSV or TSV file. A relative path starts at the driver's working directory. */
  file: string;
  /** The columns to read, in this order. By default, every column of numbers. */
  columns?: readonly string[];
  /** Leaves out the rows that lack a number in a used column, instead of failing. */
  dropMissing?: boolean;
  /** One character. Detected if omitted, as are `decimal` and `headerLine`. */
  separator?: string;
  decimal?: '.' | ',';
  /** The line that names the columns, from 1, or 0 if there is none. */
  headerLine?: number;
}

/** One partition's share of a table. Its other fields are the reader's own. */
export interface TablePart {
  readonly features: readonly string[];
}

export interface Table {
  readonly features: readonly string[];
  /** Row after row, each of `features.length` finite numbers. */
  readonly values: Float64Array;
  readonly rows: number;
  /** How many rows `dropMissing` left out. */
  readonly dropped: number;
}
