import type { Algorithm } from '../algorithms.js';
import { formatColumns, rounded } from '../summary.js';
import { kmeans } from './job.js';
import type { KMeansResult } from './update.js';

const MAX_SHOWN = 50;

export const algorithm: Algorithm<KMeansResult> = {
  job: kmeans,
  description: 'cluster the rows of a table',
  examples: ['points.csv --k 5', 'places.csv --k 8 --columns latitude,longitude --restarts 10 --out model.json'],

  summarize({ rows, features, centers, sizes, inertia }) {
    const shown = mostTelling(centers);
    const table = formatColumns([
      ['cluster', 'size', ...shown.map((j) => features[j]!)],
      ...centers.map((center, i) => [i, sizes[i]!, ...shown.map((j) => center[j]!)]),
    ]);
    const cut = `The centres differ most in these ${shown.length} of ${features.length} features; --json and --out give all.\n\n`;
    return `${table}\n\n${shown.length < features.length ? cut : ''}${rows} rows, inertia ${rounded(inertia)}`;
  },
};

/** The features to show, in their order. */
function mostTelling(centers: readonly number[][]): number[] {
  const ranges = centers[0]!.map((_, j) => {
    const values = centers.map((center) => center[j]!);
    return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
  });
  return [...ranges.keys()]
    .sort((a, b) => ranges[b]! - ranges[a]!)
    .slice(0, MAX_SHOWN)
    .sort((a, b) => a - b);
}
