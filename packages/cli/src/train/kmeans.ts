import type { KMeansResult } from '#ml';
import { toNumber } from '../flags.js';
import type { Algorithm } from './algorithm.js';
import { formatColumns, rounded } from './summary.js';
import { TABLE_FILES, addTableFlags } from './table-flags.js';

export const kmeans: Algorithm<KMeansResult> = {
  name: 'kmeans',
  description: 'cluster the rows of a table',
  help: {
    data: TABLE_FILES,
    maxRounds: 'the most Lloyd rounds of one start (default: 300)',
    tol: "stop when the centres move less than this share of the data's variance (default: 1e-4)",
    validate: 'report the inertia of these held-out rows',
  },
  examples: ['points.csv --k 5', 'places.csv --k 8 --columns latitude,longitude --restarts 10 --out model.json'],

  addFlags(command) {
    command
      .option('--k <k>', 'how many clusters (required, unless --init gives it)', toNumber)
      .option('--restarts <n>', 'keep the best of N starts (default: 1)', toNumber);
    addTableFlags(command, 'a column to keep out of the features');
  },

  summarize({ rows, features, centers, sizes, inertia }) {
    const table = [['cluster', 'size', ...features], ...centers.map((center, i) => [i, sizes[i]!, ...center])];
    return `${formatColumns(table)}\n\n${rows} rows, inertia ${rounded(inertia)}`;
  },
};
