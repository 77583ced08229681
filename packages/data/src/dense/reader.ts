import type { Files } from '#api';
import type { Column } from '../columns.js';
import type { TableOptions, TablePlanContext, TableSchema } from '../table.js';
import type { RowSink, RowWatch } from '../sink.js';

/** How many rows decide the types of the columns. */
export const SAMPLE_ROWS = 1000;

/** What a format with named columns provides. A piece is the rows that one part takes from one file, as plain data. */
export interface DenseReader<Piece = unknown> {
  scanner(options: TableOptions, context: TablePlanContext): Scanner<Piece>;
  load(piece: Piece, files: Files, sink: RowSink): Promise<void>;
}

/** One plan's pass over the files. They are opened in order, and scanned in order. */
export interface Scanner<Piece> {
  /** In place of a file with no rows, it returns what to say of that. */
  open(path: string): Promise<OpenFile | string>;
  rows(): number;
  cut(count: number): Piece[][];
}

export interface OpenFile {
  readonly path: string;
  readonly columns: readonly Column[];
  /** `indexes` are the columns of the survey's fields. It returns what the schema should tell of the file's form. */
  scan(indexes: readonly number[], survey: RowWatch): Promise<Pick<TableSchema, 'csv'>>;
}
