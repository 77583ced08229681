import { featureCountOf, featureNames, schemaFault, widthOf } from '#cells';
import type { TableColumn, TableSchema } from '#cells';
import { NUMBERS, brokenRule, listOf, optional } from './rules.js';

/** A column, with how its gaps are filled. */
export interface PreparedColumn extends TableColumn {
  /** What a gap becomes: the training mean of each of the column's values. Categories have none. */
  readonly fill?: readonly number[];
  /** The feature `COLUMN:missing`, which is 1 in a gap, follows the column's own. */
  readonly flagged?: true;
}

/** How the columns of a row become the features of a linear, logistic or k-means model. */
export interface Preparation {
  /** None for LIBSVM. */
  readonly columns: readonly PreparedColumn[];
  readonly naValues?: readonly string[];
  /** A row may lack values. */
  readonly gaps?: true;
  /** One for each feature, which at last becomes (value - center) / scale. */
  readonly centers?: readonly number[];
  readonly scales?: readonly number[];
}

/** What the results of those algorithms share. */
export interface Prepared {
  rows: number;
  features: string[];
  /** Absent if every column is a plain number. */
  preparation?: Preparation;
}

export function preparedNames(columns: readonly PreparedColumn[]): string[] {
  return columns.flatMap((column) =>
    featureNames({ columns: [column] }).concat(column.flagged ? `${column.name}:missing` : []),
  );
}

/** Which index the first feature has, if the features are named as those of LIBSVM are: `#1`, `#2`, … */
function indexBaseOf(features: readonly string[]): 0 | 1 | undefined {
  return ([0, 1] as const).find((base) => features.every((name, j) => name === `#${j + base}`));
}

/** For a model that was saved without its schema. Neighbours such as `town=Ayr` and `town=Ely` are one column. */
export function schemaFromNames(features: readonly string[]): TableSchema {
  const featureCount = features.length;
  const indexBase = indexBaseOf(features);
  if (indexBase !== undefined) return { format: 'libsvm', columns: [], featureCount, indexBase };
  const columns: TableColumn[] = [];
  for (let j = 0; j < featureCount;) {
    const prefix = features[j]!.slice(0, features[j]!.indexOf('=') + 1);
    let end = j + 1;
    while (prefix && features[end]?.startsWith(prefix)) end++;
    const categories = features.slice(j, end).map((name) => name.slice(prefix.length));
    columns.push(categories.length > 1 ? { name: prefix.slice(0, -1), categories } : { name: features[j]! });
    j = end;
  }
  return { format: 'csv', columns, featureCount };
}

/** The schema to read rows with: what the model says of its columns, and the rest from the schema that was saved. */
export function readingSchema(
  { columns, naValues, gaps }: Preparation,
  features: readonly string[],
  saved: TableSchema | undefined,
): TableSchema {
  const shape = { columns, naValues, gaps, codes: true, indexBase: undefined } as const;
  if (columns.length > 0) return { format: 'csv', ...saved, ...shape, featureCount: featureCountOf(shape) };
  return { format: 'libsvm', ...saved, columns, featureCount: features.length, indexBase: indexBaseOf(features) };
}

export function preparationOf({ features, preparation }: Prepared, saved: TableSchema | undefined): Preparation {
  if (preparation) return preparation;
  const { columns, naValues } = saved ?? schemaFromNames(features);
  return { columns, naValues };
}

/** What is wrong with columns that came from a file, given the names of the features that they make. */
export function columnsFault(
  { columns, naValues }: Preparation,
  features: readonly string[],
  namesOf: (columns: readonly PreparedColumn[]) => string[],
): string | undefined {
  const fault = schemaFault({ columns, naValues, featureCount: 0, indexBase: 0 });
  if (fault) return fault;
  const names = namesOf(columns);
  const agree = names.length === features.length && names.every((name, j) => name === features[j]);
  return (columns.length > 0 ? agree : features.length > 0 && indexBaseOf(features) !== undefined)
    ? undefined
    : 'and "features" must name the same features';
}

const SCALING = {
  centers: optional(NUMBERS),
  scales: optional(listOf({ expected: 'above 0', accepts: (scale) => Number.isFinite(scale) && Number(scale) > 0 })),
};

export function preparationFault(result: Prepared, saved: TableSchema | undefined): string | undefined {
  const { features } = result;
  const preparation = preparationOf(result, saved);
  const fault = columnsFault(preparation, features, preparedNames);
  if (fault) return `"${result.preparation ? 'preparation' : 'schema'}" ${fault}`;
  const { columns, gaps, centers, scales } = preparation;
  const unfilled = columns.find(
    (column) =>
      gaps && !column.categories && !(NUMBERS.accepts(column.fill) && column.fill!.length === widthOf(column)),
  );
  if (unfilled) return `the column ${JSON.stringify(unfilled.name)} needs a "fill" for each of its values`;
  const broken = brokenRule(SCALING, preparation);
  if (broken || !(centers ?? scales)) return broken;
  if (centers?.length !== features.length || scales?.length !== features.length) {
    return '"centers" and "scales" must have a number for each feature';
  }
  // Scoring skips the features that a row lacks, so those must stay 0.
  const lackable = lackableFeatures(columns, features.length);
  return centers.some((center, j) => lackable[j] && center !== 0)
    ? '"centers" must be 0 for categories and LIBSVM features'
    : undefined;
}

/** 1 for each feature that most rows lack: a category, or one of LIBSVM. */
export function lackableFeatures(columns: readonly PreparedColumn[], featureCount: number): Uint8Array {
  const lackable = new Uint8Array(featureCount).fill(1);
  for (const { column, first, end } of spansOf(columns)) if (!column.categories) lackable.fill(0, first, end);
  return lackable;
}

/** Where a column's values start in a row, and which features it makes. */
export interface Span {
  readonly column: PreparedColumn;
  readonly at: number;
  readonly first: number;
  readonly end: number;
}

export function spansOf(columns: readonly PreparedColumn[]): Span[] {
  let [at, end] = [0, 0];
  return columns.map((column) => {
    const first = end;
    end += (column.categories?.length ?? widthOf(column)) + (column.flagged ? 1 : 0);
    at += widthOf(column);
    return { column, at: at - widthOf(column), first, end };
  });
}
