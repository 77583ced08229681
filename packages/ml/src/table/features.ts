import { featureNames } from '#data';
import type { TableColumn, TableSchema } from '#data';

/** A class, as the data spells it. */
export type Label = number | string;

export type Shape = Pick<TableSchema, 'columns' | 'featureCount' | 'indexBase'>;

/** A sparse feature is named by its index in the file, as in `#1`. */
export function namesOf(shape: Shape): string[] {
  const { indexBase, featureCount } = shape;
  if (indexBase === undefined) return featureNames(shape);
  return Array.from({ length: featureCount }, (_, j) => `#${j + indexBase}`);
}

/** The inverse of `namesOf`, for a model that was saved without its schema. */
export function schemaFromNames(features: readonly string[]): TableSchema {
  const featureCount = features.length;
  const indexBase = ([0, 1] as const).find((base) => features.every((name, j) => name === `#${j + base}`));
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

/** Where each of `wanted` lies in `known`, or -1. */
export function positionsIn<Name>(known: readonly Name[], wanted: readonly Name[]): number[] {
  const positions = new Map(known.map((name, j) => [name, j]));
  return wanted.map((name) => positions.get(name) ?? -1);
}

const MAX_LISTED = 8;

export function listNames(names: readonly Label[]): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => JSON.stringify(name));
  return shown.join(', ') + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '');
}
