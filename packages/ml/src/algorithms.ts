// No job imports this file or a descriptor, so their bundles hold no summary.
import { algorithm as als } from './als/algorithm.js';
import type { Algorithm } from './descriptor.js';
import { algorithm as gbt } from './gbt/algorithm.js';
import { algorithm as kmeans } from './kmeans/algorithm.js';
import { algorithm as linear } from './linear/algorithm.js';
import { algorithm as logistic } from './logistic/algorithm.js';
import { algorithm as pagerank } from './pagerank/algorithm.js';

/** In the order of the help. */
export const ALGORITHMS: readonly Algorithm[] = [gbt, kmeans, logistic, linear, pagerank, als];

export function findAlgorithm(name: string | undefined): Algorithm | undefined {
  return ALGORITHMS.find(({ job }) => job.name === name);
}
