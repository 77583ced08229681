import type { Algorithm } from './algorithm.js';
import { als } from './als.js';
import { kmeans } from './kmeans.js';
import { linear } from './linear.js';
import { logistic } from './logistic.js';
import { pagerank } from './pagerank.js';

export const ALGORITHMS: readonly Algorithm<unknown>[] = [
  // In the order of the help.
  kmeans,
  logistic,
  linear,
  pagerank,
  als,
];
