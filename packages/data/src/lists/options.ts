/** How to read files with one edge, vertex or rating on each line. */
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

/** One of the first lines of a file, from which everything about its form is decided. */
export interface SampleRow {
  readonly line: number;
  readonly text: string;
  /** Trimmed, and without the empty ones at the end. */
  readonly cells: readonly string[];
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
