import type { Logger, PlanContext } from '#api';

export type TableFormat = 'csv' | 'tsv' | 'libsvm' | 'jsonl' | 'parquet';

export interface TableOptions {
  /** Files, folders and globs, read as one table. A relative path starts at the driver's working directory. */
  files: readonly string[];
  /** By default, from the content and the name of the files. Gzip is always found by the content. */
  format?: TableFormat;
  /** The columns to read, in this order. By default, every column of numbers but the label, and those of `oneHot`. */
  columns?: readonly string[];
  /** The column of labels. LIBSVM needs none: its label starts each line. */
  label?: string;
  /** Demands labels, and says how to read them. With `label` alone they are numbers, or as `schema` has them. */
  labels?: 'numbers' | 'classes';
  /** Columns of categories. Each category becomes a feature of 0 or 1. */
  oneHot?: readonly string[];
  /** Leaves out the rows that lack a value in a used column, instead of failing. */
  dropMissing?: boolean;
  /** CSV: one character. Detected if omitted, as are `decimal`, `headerLine` and `indexBase`. */
  separator?: string;
  decimal?: '.' | ',';
  /** CSV: the line that names the columns, from 1, or 0 if there is none. */
  headerLine?: number;
  /** LIBSVM: the index of the first feature. */
  indexBase?: 0 | 1;
  /**
   * Reads the files into the features and classes of an earlier table, in place of `columns` and `oneHot`. Labels are
   * read only if `label` or `labels` asks for them.
   */
  schema?: TableSchema;
}

export interface TableColumn {
  readonly name: string;
  /** Present if the column is one-hot encoded. Sorted as classes are. */
  readonly categories?: readonly string[];
}

export interface TableLabel {
  readonly name: string;
  /** Absent if the labels are numbers. Numbers in rising order if every class is one, otherwise sorted text. */
  readonly classes?: readonly number[] | readonly string[];
}

/** What is decided once for all partitions. It is plain JSON, to be stored with a model. */
export interface TableSchema {
  readonly format: TableFormat;
  /** The columns that the features come from, in order. A sparse table has none. */
  readonly columns: readonly TableColumn[];
  readonly featureCount: number;
  readonly label?: TableLabel;
  /** Present exactly if the table is sparse: feature 0 has this index in the file. */
  readonly indexBase?: 0 | 1;
  /** How the first file was written. */
  readonly csv?: {
    readonly separator: string;
    readonly decimal: '.' | ',';
    readonly header: boolean;
    /** All its columns, used or not, which a file with no header is taken to have. */
    readonly names: readonly string[];
  };
}

/** One partition's share of a table. Its other fields are the reader's own. */
export interface TablePart {
  readonly schema: TableSchema;
}

interface Rows {
  readonly schema: TableSchema;
  readonly rows: number;
  /** One per row: a number, or a position in `schema.label.classes`, which is -1 for a class that is not among them. */
  readonly labels?: Float64Array;
  /** How many rows `dropMissing` left out. */
  readonly dropped: number;
  /** Their positions among the part's `rows + dropped` rows, rising. */
  readonly droppedAt: Uint32Array;
}

export interface DenseTable extends Rows {
  readonly kind: 'dense';
  /** Row after row, each of `schema.featureCount` finite numbers. */
  readonly values: Float64Array;
}

/** Compressed sparse rows: row `i` holds the entries from `offsets[i]` up to `offsets[i + 1]`. */
export interface SparseTable extends Rows {
  readonly kind: 'sparse';
  readonly offsets: Uint32Array;
  /** From 0, and rising within a row. */
  readonly indices: Uint32Array;
  readonly values: Float64Array;
}

export type Table = DenseTable | SparseTable;

/** What planning needs of a loader's context. */
export interface TablePlanContext extends Pick<PlanContext, 'files' | 'partitions' | 'requested'> {
  readonly logger: Notices;
}

export type Notices = Pick<Logger, 'warn'>;

/** Says where the values of a dense table live. The array must hold zeros. */
export type Allocate = (length: number) => Float64Array;

/** The names of a dense table's features: `column`, or `column=category`. A sparse table has none. */
export function featureNames({ columns }: Pick<TableSchema, 'columns'>): string[] {
  return columns.flatMap(({ name, categories }) => categories?.map((category) => `${name}=${category}`) ?? name);
}
