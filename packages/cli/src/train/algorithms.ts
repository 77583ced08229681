import type { Algorithm } from './algorithm.js';
import { kmeans } from './kmeans.js';

export const ALGORITHMS: readonly Algorithm<unknown>[] = [
  // In the order of the help.
  kmeans,
];
