import type { Algorithm } from '../algorithms.js';
import { formatColumns, rounded } from '../summary.js';
import { kmeans } from './job.js';
import type { KMeansResult } from './update.js';

export const algorithm: Algorithm<KMeansResult> = {
  job: kmeans,
  description: 'cluster the rows of a table',
  examples: ['points.csv --k 5', 'places.csv --k 8 --columns latitude,longitude --restarts 10 --out model.json'],

  summarize({ rows, features, centers, sizes, inertia }) {
    const table = [['cluster', 'size', ...features], ...centers.map((center, i) => [i, sizes[i]!, ...center])];
    return `${formatColumns(table)}\n\n${rows} rows, inertia ${rounded(inertia)}`;
  },
};
