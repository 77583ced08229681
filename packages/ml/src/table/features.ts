import type { TableSchema } from '#data';

/** A class, as the data spells it. */
export type Label = number | string;

/** What all partitions agree on. A column of categories is one of its `featureCount` values, a code. */
export type Shape = Pick<TableSchema, 'columns' | 'featureCount' | 'indexBase' | 'naValues'>;

export function shapeOf({ columns, featureCount, indexBase, naValues }: TableSchema): Shape {
  return { columns, featureCount, indexBase, naValues };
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
