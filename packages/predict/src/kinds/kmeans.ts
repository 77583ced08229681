import { Entries } from '../entries.js';
import { lackableFeatures, preparationFault, preparationOf, readingSchema } from '../preparation.js';
import type { Prepared } from '../preparation.js';
import { NUMBER, NUMBERS, listOf } from '../rules.js';
import type { Kind } from './kind.js';
import { PREPARED_FIELDS } from './linear.js';

/** The model that `kmeans` trains. */
export interface KMeansResult extends Prepared {
  centers: number[][];
  /** How many rows are nearest to each centre, or with weights their sum. */
  sizes: number[];
  /** The sum of every row's squared distance from its nearest centre. */
  inertia: number;
}

/** Up to here a distance is added up feature by feature, as in training. Beyond, its cost follows the row's entries. */
const MOST_FILLED = 1024;

type Distance = (count: number) => number;

export const kmeans: Kind<KMeansResult> = {
  fields: { ...PREPARED_FIELDS, centers: listOf(NUMBERS), sizes: NUMBERS, inertia: NUMBER },

  conflict: (result, schema) =>
    result.centers.length > 0 && result.centers.every((center) => center.length === result.features.length)
      ? preparationFault(result, schema)
      : '"centers" must have rows with a number for each feature',

  scorer(result, schema) {
    const { features, centers } = result;
    const preparation = preparationOf(result, schema);
    const entries = new Entries(preparation, features.length);
    const lackable = lackableFeatures(preparation.columns, features.length);
    // The shortcut subtracts squares, which is safe for categories, but not for the large values that LIBSVM may have.
    const isWide = features.length > MOST_FILLED && preparation.columns.length > 0;
    const distances = centers.map((center) =>
      isWide ? fromEntries(center, entries, lackable) : fromAllFeatures(center, entries),
    );
    const outputs = centers.length;
    return {
      task: 'cluster',
      schema: readingSchema(preparation, features, schema),
      outputs,
      score(table) {
        const scores = new Float64Array(table.rows * outputs);
        for (let row = 0; row < table.rows; row++) {
          const count = entries.read(table, row);
          for (let k = 0; k < outputs; k++) scores[row * outputs + k] = distances[k]!(count);
        }
        return scores;
      },
    };
  },
};

function fromAllFeatures(given: readonly number[], { features, values }: Entries): Distance {
  const center = Float64Array.from(given);
  return (count) => {
    let total = 0;
    for (let j = 0, e = 0; j < center.length; j++) {
      const gap = (e < count && features[e] === j ? values[e++]! : 0) - center[j]!;
      total += gap * gap;
    }
    return total;
  };
}

function fromEntries(center: readonly number[], { features, values }: Entries, lackable: Uint8Array): Distance {
  const fromNone = center.reduce((total, value, j) => (lackable[j] ? total + value * value : total), 0);
  return (count) => {
    let total = fromNone;
    for (let e = 0; e < count; e++) {
      const value = center[features[e]!]!;
      const gap = values[e]! - value;
      total += gap * gap - (lackable[features[e]!] ? value * value : 0);
    }
    return total;
  };
}
