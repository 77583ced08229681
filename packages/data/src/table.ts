import type { Files, Logger, PlanContext } from '#api';
import type { TableFormat, TableSchema } from '#cells';

export type { TableColumn, TableFormat, TableLabel, TableSchema } from '#cells';

/**
 * Which files and columns to read, and how. A column is given by its name, or by its position from 1 if no column has
 * that name.
 */
export interface TableOptions {
  /** Files, folders and globs, read as one table. A relative path starts at the driver's working directory. */
  files: readonly string[];
  /** By default, from the content and the name of the files. Gzip is always found by the content. */
  format?: TableFormat;
  /** The columns to read, in this order. By default, every column of numbers but the label, and those of `oneHot`. */
  columns?: readonly string[];
  /** Columns that are not to be features. */
  exclude?: readonly string[];
  /** The column of labels. LIBSVM needs none: its label starts each line. */
  label?: string;
  /**
   * Demands labels, and says how to read them. With `label` alone they are numbers, or as `schema` has them. With
   * `auto` they are classes if they are text or have two values.
   */
  labels?: 'numbers' | 'classes' | 'auto';
  /** The column of the rows' weights. */
  weight?: string;
  /** Columns of categories. Each category becomes a feature of 0 or 1. */
  oneHot?: readonly string[];
  /** Columns whose categories or classes are as written: 1.0 is not 1, and NA is not missing. */
  text?: readonly string[];
  /** Columns of dates. Each gives the features time, month, weekday and hour. */
  dates?: readonly string[];
  /** Columns to be had as written, in `kept`. They are features only if another option names them. */
  keep?: readonly string[];
  /** What means a missing value, beside the usual words. */
  naValues?: readonly string[];
  /** Uses every column as what it holds: numbers, categories or dates. Ids are left out. It implies `gaps`. */
  infer?: boolean;
  /** A missing feature is NaN, and a row with no label is dropped. */
  gaps?: boolean;
  /** A column of categories is one feature: the category's position, or -1 for one that the schema lacks. */
  codes?: boolean;
  /** Gives sparse tables, in which a column of categories takes one entry a row. */
  sparse?: boolean;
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
   * Reads the files into the features and classes of an earlier table, in place of the options that choose and type
   * columns. Labels are read only if `label` or `labels` asks for them.
   */
  schema?: TableSchema;
  /** Under `schema`, reads its column of weights if the files have it. Asking for labels does so too. */
  weighted?: boolean;
}

/** One partition's share of a table. Its other fields are the reader's own. */
export interface TablePart {
  /** A column of over 10,000 categories lists them only in the first part's schema, and in every loaded table's. */
  readonly schema: TableSchema;
  /** The position of its first row in the whole table. Here and in `rows`, those that will be dropped count too. */
  readonly firstRow: number;
  readonly rows: number;
}

interface Rows {
  readonly schema: TableSchema;
  /** As in its part. */
  readonly firstRow: number;
  readonly rows: number;
  /** One per row: a number, or a position in `schema.label.classes`, which is -1 for a class that is not among them. */
  readonly labels?: Float64Array;
  /** The first spellings of the classes that are not among them. */
  readonly otherLabels?: readonly string[];
  /** One per row, finite and not negative. */
  readonly weights?: Float64Array;
  /** For each column of `keep`, the cell of each row. */
  readonly kept?: readonly (readonly string[])[];
  /** How many rows were left out for want of a value. */
  readonly dropped: number;
  /** Their positions among the part's `rows + dropped` rows, rising. */
  readonly droppedAt: Uint32Array;
  /** In how many of them each column lacked a value. */
  readonly droppedBy: ReadonlyMap<string, number>;
  /** As `kept`, for those rows. */
  readonly droppedKept?: readonly (readonly string[])[];
}

/** A table with a number for every feature of every row. */
export interface DenseTable extends Rows {
  readonly kind: 'dense';
  /** Row after row, each of `schema.featureCount` numbers, which are finite but for `gaps`. */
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

/** One partition's rows, as numbers. */
export type Table = DenseTable | SparseTable;

/** What planning needs of a loader's context. */
export interface TablePlanContext extends Pick<PlanContext, 'partitions' | 'requested' | 'reuse'> {
  readonly files: Files;
  readonly logger: Notices;
}

export type Notices = Pick<Logger, 'warn'>;

/** Says where the values of a dense table live. The array must hold zeros. */
export type Allocate = (length: number) => Float64Array;

/** The position of each row in the whole table, which is the same however the table is cut. */
export function rowPositions({
  firstRow,
  rows,
  droppedAt,
}: Pick<Table, 'firstRow' | 'rows' | 'droppedAt'>): Float64Array {
  let skipped = 0;
  return new Float64Array(rows).map((_, row) => {
    while (droppedAt[skipped] === row + skipped) skipped++;
    return firstRow + row + skipped;
  });
}
