import type { TableSchema } from '#cells';
import type { Model } from '#predict';
import { Entries } from '#predict/entries.js';
import { lackableFeatures, preparationOf, spansOf } from '#predict/preparation.js';
import type { Rows } from '#predict/rows.js';
import { termsOf } from './terms.js';
import { TreeShap } from './tree-shap.js';

/** Splits raw scores into a base and a contribution of each column. A LIBSVM feature counts as a column. */
export interface Explainer {
  readonly columns: readonly string[];
  /** One for each raw score. */
  readonly base: readonly number[];
  /** The contributions to one score of a row. The array is written again by the next call. */
  explain(table: Rows, row: number, output: number): Float64Array;
}

export type TableModel = Model<'linear' | 'logistic' | 'kmeans' | 'gbt'>;

export function explainerOf(model: TableModel): Explainer {
  if (model.kind === 'gbt') return new TreeShap(model.result);
  const { features } = model.result;
  const preparation = preparationOf(model.result, model.schema as TableSchema | undefined);
  const { rows, base, term } = termsOf(model);
  const entries = new Entries(preparation, features.length);
  const columns = preparation.columns.length > 0 ? preparation.columns.map(({ name }) => name) : features;
  const owners = Int32Array.from(features, (_, j) => j);
  spansOf(preparation.columns).forEach(({ first, end }, i) => owners.fill(i, first, end));
  const lackable = lackableFeatures(preparation.columns, features.length);
  // What the features that a row may lack add when it does, so that a row costs no more than its entries.
  const unset = rows.map((own) => {
    const sums = new Float64Array(columns.length);
    own.forEach((number, j) => (sums[owners[j]!]! += lackable[j] ? term(number, 0) : 0));
    return sums;
  });
  const contributions = new Float64Array(columns.length);
  return {
    columns,
    base,
    explain(table, row, output) {
      contributions.set(unset[output]!);
      for (let e = 0, count = entries.read(table, row); e < count; e++) {
        const j = entries.features[e]!;
        const own = rows[output]![j]!;
        contributions[owners[j]!] =
          contributions[owners[j]!]! - (lackable[j] ? term(own, 0) : 0) + term(own, entries.values[e]!);
      }
      return contributions;
    },
  };
}
