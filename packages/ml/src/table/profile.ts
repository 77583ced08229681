import { countOf, designOf } from './encode.js';
import type { Selection } from './encode.js';
import type { Label } from './features.js';
import { momentsOf } from './moments.js';
import type { Moments } from './moments.js';

/**
 * The moments of a table's values, leaving out its gaps. Weights play no part, as in a scikit-learn pipeline that gives
 * them to its last step.
 */
export function profileOf(selection: Selection): Moments | undefined {
  const { table, rows } = selection;
  const [count, width] = [countOf(selection), table.schema.featureCount];
  if (count === 0) return undefined;
  if (table.kind === 'sparse') {
    const { means, scatter } = momentsOf(designOf({ table: { ...table, weights: undefined }, rows })!);
    return { rows: count, weight: count, means, scatter };
  }
  const { values } = table;
  const column = () => new Float64Array(width);
  // A column is measured from its first value, which loses nothing to a large offset.
  const [origin, sums, squares, gaps] = [column(), column(), column(), column()];
  for (let i = 0; i < count; i++) {
    const start = (rows ? rows[i]! : i) * width;
    for (let j = 0; j < width; j++) {
      const value = values[start + j]!;
      if (Number.isNaN(value)) gaps[j]!++;
      else {
        if (gaps[j] === i) origin[j] = value;
        const distance = value - origin[j]!;
        sums[j]! += distance;
        squares[j]! += distance * distance;
      }
    }
  }
  const shifts = sums.map((sum, j) => sum && sum / (count - gaps[j]!));
  const scatter = squares.map((sum, j) => Math.max(0, sum - shifts[j]! * sums[j]!));
  return { rows: count, weight: count, means: origin.map((start, j) => start + shifts[j]!), scatter, gaps };
}

/** The summed weight of each class that has any. */
export type ClassCounts = Map<Label, number>;

interface Labelled {
  readonly classes?: readonly Label[] | undefined;
  readonly labels?: Float64Array | undefined;
  readonly weights?: Float64Array | undefined;
}

export function countClasses({ classes = [], labels, weights }: Labelled, rows?: Uint32Array): ClassCounts {
  const counts = new Float64Array(classes.length);
  if (labels) addCounts(counts, labels, weights, rows);
  return new Map(classes.map((label, c) => [label, counts[c]!] as const).filter(([, count]) => count > 0));
}

function addCounts(counts: Float64Array, labels: Float64Array, weights?: Float64Array, rows?: Uint32Array): void {
  for (let i = 0, end = (rows ?? labels).length; i < end; i++) {
    const row = rows ? rows[i]! : i;
    counts[labels[row]! | 0]! += weights ? weights[row]! : 1;
  }
}

export function mergeCounts(left: ClassCounts, right: ClassCounts): ClassCounts {
  for (const [label, count] of right) left.set(label, (left.get(label) ?? 0) + count);
  return left;
}

/** The factor of each class that makes all classes weigh the same, and keeps the total weight. */
export function balancedWeights(counts: ClassCounts): Map<Label, number> {
  const total = [...counts.values()].reduce((a, b) => a + b, 0);
  return new Map([...counts].map(([label, count]) => [label, total / (counts.size * count)]));
}
