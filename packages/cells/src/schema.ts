/** The file formats of tables. */
export type TableFormat = 'csv' | 'tsv' | 'libsvm' | 'jsonl' | 'parquet';

/** One column of a schema. A column of numbers, unless it has `categories` or `date`. */
export interface TableColumn {
  readonly name: string;
  /** Sorted as classes are. */
  readonly categories?: readonly string[];
  /**
   * The categories are text, though they may look like numbers: by the option `text`, which also makes a category of
   * a word such as NA, or because the format `typed` them so.
   */
  readonly text?: true | 'typed';
  /** It gives the four numbers of `DATE_PARTS`. */
  readonly date?: true;
  /** Its numbers are seconds since 1970, for which a date may stand. */
  readonly seconds?: true;
  /** Words that mean a missing value in this column alone. */
  readonly naValues?: readonly string[];
}

/** The column to predict, and its classes if it has any. */
export interface TableLabel extends Pick<TableColumn, 'name' | 'text' | 'naValues'> {
  /** Absent if the labels are numbers. In rising order if every class reads as a number, otherwise sorted as text. */
  readonly classes?: readonly number[] | readonly string[];
}

/** What is decided once for all partitions. It is plain JSON, to be stored with a model. */
export interface TableSchema {
  readonly format: TableFormat;
  /** The columns that the features come from, in order. LIBSVM has none. */
  readonly columns: readonly TableColumn[];
  readonly featureCount: number;
  readonly label?: TableLabel;
  /** The column of the rows' weights. */
  readonly weight?: string;
  /** What means a missing value in any column, beside the usual words. */
  readonly naValues?: readonly string[];
  /** A missing feature is NaN, and no fault. */
  readonly gaps?: true;
  /** A column of categories is one feature, the category's position, and not one feature for each. */
  readonly codes?: true;
  /** Present exactly if the features are numbered, as in LIBSVM: feature 0 has this index in the file. */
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

type Shape = Pick<TableSchema, 'columns' | 'codes'>;

/** Seconds since 1970, the month from 1, the weekday from 0 for Monday, and the hour from 0. */
export const DATE_PARTS = ['time', 'month', 'weekday', 'hour'] as const;

/** How many values a column has while its categories are codes. */
export function widthOf({ date }: Pick<TableColumn, 'date'>): number {
  return date ? DATE_PARTS.length : 1;
}

export function featureCountOf({ columns, codes }: Shape): number {
  return columns.reduce(
    (count, column) => count + ((codes ? undefined : column.categories?.length) ?? widthOf(column)),
    0,
  );
}

/** The names of a table's features: `column`, `column=category` or `column:month`. LIBSVM has none. */
export function featureNames({ columns, codes }: Shape): string[] {
  return columns.flatMap(({ name, categories, date }) => {
    if (date) return DATE_PARTS.map((part) => `${name}:${part}`);
    return categories && !codes ? categories.map((category) => `${name}=${category}`) : name;
  });
}

/** What is wrong with a schema that came from a file, if anything. */
export function schemaFault(given: unknown): string | undefined {
  const schema = Object(given) as TableSchema;
  const { columns, featureCount, indexBase, naValues, label, weight, csv } = schema;
  const isTexts = (texts: unknown = []) => Array.isArray(texts) && texts.every((text) => typeof text === 'string');
  const isColumn = (column: TableColumn | null) =>
    typeof column?.name === 'string' &&
    isTexts(column.categories) &&
    isTexts(column.naValues) &&
    !(column.date && column.categories);
  if (!Array.isArray(columns) || !columns.every(isColumn))
    return 'needs columns, each with a name and any categories as text';
  if (!isTexts(naValues)) return 'needs naValues that are text';
  if (!isTexts([label?.name ?? '', weight ?? '']) || !isTexts(label?.naValues))
    return 'needs text for the names of its label and its weight';
  if (csv && !(typeof csv.separator === 'string' && isTexts(csv.names ?? null)))
    return 'needs a separator and names in its "csv"';
  if (indexBase === undefined) {
    return featureCount === featureCountOf(schema) ? undefined : 'has a featureCount that is not that of its columns';
  }
  const sound = (indexBase === 0 || indexBase === 1) && Number.isInteger(featureCount) && featureCount >= 0;
  return sound ? undefined : 'needs an indexBase of 0 or 1, and a whole featureCount';
}
