import type { Algorithm } from '../descriptor.js';
import { MAX_COLUMNS, MAX_ROWS, noteOfCut } from '../outline.js';
import { formatColumns, largest, rounded } from '../summary.js';
import { kmeans } from './job.js';
import type { KMeansResult } from './update.js';

const MAX_SHOWN = 50;

export const algorithm: Algorithm<KMeansResult> = {
  job: kmeans,
  description: 'cluster the rows of a table',
  examples: ['points.csv --k 5', 'places.csv --k 8 --columns latitude,longitude --restarts 10 --out model.json'],

  summarize({ rows, features, centers, sizes, inertia }) {
    const shown = mostTelling(centers, MAX_SHOWN);
    const table = formatColumns([
      ['cluster', 'size', ...shown.map((j) => features[j]!)],
      ...centers.map((center, i) => [i, sizes[i]!, ...shown.map((j) => center[j]!)]),
    ]);
    const cut = `The centres differ most in these ${shown.length} of ${features.length} features; --json and --out give all.\n\n`;
    return `${table}\n\n${shown.length < features.length ? cut : ''}${rows} rows, inertia ${rounded(inertia)}`;
  },

  outline({ rows, features, centers, sizes, inertia, preparation }) {
    const [clusters, shown] = [largest(sizes, MAX_ROWS), mostTelling(centers, MAX_COLUMNS)];
    return {
      facts: [
        ['Rows', rows],
        ['Clusters', centers.length],
        ['Inertia', inertia],
      ],
      table: {
        title: 'Cluster sizes',
        head: ['cluster', 'size', ...shown.map((j) => features[j]!)],
        rows: clusters.map((i) => [String(i), sizes[i]!, ...shown.map((j) => centers[i]![j]!)]),
        bars: 1,
        notes: [
          `Beside each size is the cluster's centre${preparation?.scales ? ', in standardized features' : ''}.`,
          ...noteOfCut(clusters.length, centers.length, 'largest', 'clusters'),
          ...noteOfCut(shown.length, features.length, 'most different', 'features'),
        ],
      },
    };
  },
};

/** The features to show, in their order. */
function mostTelling(centers: readonly number[][], count: number): number[] {
  const ranges = centers[0]!.map((_, j) => {
    const values = centers.map((center) => center[j]!);
    return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
  });
  return largest(ranges, count).sort((a, b) => a - b);
}
