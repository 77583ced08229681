import type { Files } from '#api';
import type { Column } from '../columns.js';
import type { ScanOptions } from '../csv/clues.js';
import type { Shape } from '../csv/shape.js';
import { fetchingAhead, inOrderOf } from '../look-ahead.js';
import type { Cut } from '../partition-count.js';
import type { TablePlanContext, TableSchema } from '../table.js';
import type { RowSink, RowWatch } from '../sink.js';

/** Each holds its footer in memory. */
const SKIMMED_AT_ONCE = 16;

/** What a format with named columns provides. */
export interface DenseReader<Piece = { readonly path: string }> {
  scanner(options: ScanOptions, context: TablePlanContext): Scanner<Piece>;
  /** Whether a plan reads only a little of each file, and may open several at once. */
  readonly skims?: boolean;
  load(piece: Piece, files: Files, sink: RowSink): Promise<void>;
}

/** One plan's pass over the files. They are opened in order, and scanned in order. */
export interface Scanner<Piece> {
  /** In place of a file with no rows, it returns what to say of that. */
  open(path: string): Promise<OpenFile | string>;
  /** The rows that have been scanned. */
  readonly index: {
    readonly rows: number;
    /** Counts a row before the next file's, which no part will get. */
    skip(): void;
    cut(count: number): Cut<Piece>[];
  };
}

export interface OpenFile {
  readonly path: string;
  readonly columns: readonly Column[];
  /** The form of delimited text. */
  readonly text?: Shape;
  /** Fetches what `scan` will want first. */
  prepare?(indexes: readonly number[], survey: RowWatch): Promise<unknown>;
  /** `indexes` are the columns of the survey's fields. It returns what the schema should tell of the file's form. */
  scan(indexes: readonly number[], survey: RowWatch, rows?: RowShape): Promise<Pick<TableSchema, 'csv'>>;
}

/** How many cells a row of delimited text may have. By default it has one for each column. */
export interface RowShape {
  readonly least: number;
  /** Any further ones must be empty. */
  readonly most: number;
  /** The cells after those of the fields all go to one more field. */
  readonly rest?: boolean;
  /** Continues "the row has 4 cells". */
  readonly expected?: string;
}

/** A plan's pass over `paths`. `opened` gives those from `first` on, in order, and lets `prepare` work ahead. */
export function startScan(
  reader: DenseReader,
  paths: readonly string[],
  options: ScanOptions,
  context: TablePlanContext,
) {
  const own = reader.skims ? context : { ...context, files: fetchingAhead(context.files, paths) };
  const scanner = reader.scanner(options, own);
  const opened = (first = 0, prepare?: (file: OpenFile) => unknown): AsyncGenerator<OpenFile | string> => {
    const open = async (path: string): Promise<OpenFile | string> => {
      const file = await scanner.open(path);
      if (typeof file !== 'string') await prepare?.(file);
      return file;
    };
    return inOrderOf(paths.slice(first), open, reader.skims ? SKIMMED_AT_ONCE : 1);
  };
  return { scanner, opened };
}
