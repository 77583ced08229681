import type { Coefficients } from './summary.js';
import { largest, weightsOf } from './summary.js';

/** A model in brief, for the dashboard to lay out. */
export interface Outline {
  facts: [label: string, value: number | string][];
  table?: {
    title: string;
    head: string[];
    rows: [name: string, ...values: number[]][];
    /** A row that has no bars. */
    last?: [name: string, ...values: number[]];
    /** How many of the first columns of numbers are drawn as bars too. */
    bars: number;
    /** What the numbers mean, and what is left out. */
    notes: string[];
  };
}

export const MAX_ROWS = 50;
export const MAX_COLUMNS = 20;

/** Such as "These are the 50 largest of 900 features.", or nothing if all are shown. */
export function noteOfCut(shown: number, all: number, which: string, nouns: string): string[] {
  return shown < all ? [`These are the ${shown} ${which} of ${all} ${nouns}.`] : [];
}

export function coefficientTable(
  { features, preparation }: { features: string[]; preparation?: { scales?: unknown } },
  all: readonly Coefficients[],
  ...notes: string[]
): Outline['table'] {
  const columns = all.slice(0, MAX_COLUMNS);
  const shown = largest(weightsOf(features, columns), MAX_ROWS);
  return {
    title: 'Coefficients',
    head: ['feature', ...columns.map(({ title }) => title)],
    rows: shown.map((j) => [features[j]!, ...columns.map(({ coefficients }) => coefficients[j]!)]),
    bars: columns.length,
    notes: [
      ...notes,
      preparation?.scales
        ? 'They apply to the standardized features.'
        : 'Each is per unit of its feature, so their sizes compare only after --standardize.',
      ...noteOfCut(shown.length, features.length, 'largest', 'features'),
      ...noteOfCut(columns.length, all.length, 'first', 'classes'),
    ],
    last: ['(intercept)', ...columns.map(({ intercept }) => intercept)],
  };
}
