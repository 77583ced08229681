import { CategorySurvey } from '../categories.js';
import { categoryOf } from '../cell.js';
import { numberAt } from './fields.js';
import type { Binding, Field } from './fields.js';
import type { Notices } from '../table.js';

/** Learns the categories and classes of a table while the driver scans it. */
export class Survey {
  /** The categorical fields, by their position among all. */
  readonly watched: readonly { readonly field: number; readonly values: CategorySurvey }[];

  constructor(
    readonly fields: readonly Field[],
    readonly dropMissing: boolean,
  ) {
    this.watched = fields.flatMap(({ name, isLabel, categorical, categories }, field) =>
      categorical ? { field, values: new CategorySurvey(name, isLabel, categories) } : [],
    );
  }

  /** Without `dropMissing`, only the watched cells are looked at. */
  see(cells: readonly unknown[], binding: Binding, where: () => string): void {
    const { indexes, format } = binding;
    if (this.watched.every(({ field, values }) => values.has(cells[indexes[field]!]))) return;
    // A class that only dropped rows have could never be fitted.
    const lacks = ({ categorical }: Field, i: number) =>
      categorical ? categoryOf(cells[indexes[i]!]) === undefined : Number.isNaN(numberAt(cells, binding, i));
    if (this.dropMissing && this.fields.some(lacks)) return;
    for (const { field, values } of this.watched) values.add(cells[indexes[field]!], format, where());
  }

  finish(logger: Notices): Field[] {
    const found = new Map(this.watched.map(({ field, values }) => [field, values.finish(logger)]));
    return this.fields.map((field, i) => ({ ...field, categories: found.get(i) }));
  }
}
