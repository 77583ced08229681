import type { Algorithm } from './algorithm.js';
import { als } from './als.js';
import { kmeans } from './kmeans.js';
import { pagerank } from './pagerank.js';

export const ALGORITHMS: readonly Algorithm<unknown>[] = [
  // In the order of the help.
  kmeans,
  pagerank,
  als,
];
