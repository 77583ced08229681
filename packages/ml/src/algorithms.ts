// No job imports this file or a descriptor, so their bundles hold no summary.
import type { Job } from '#api';
import { algorithm as als } from './als/algorithm.js';
import { algorithm as gbt } from './gbt/algorithm.js';
import { algorithm as kmeans } from './kmeans/algorithm.js';
import { algorithm as linear } from './linear/algorithm.js';
import { algorithm as logistic } from './logistic/algorithm.js';
import type { Outline } from './outline.js';
import { algorithm as pagerank } from './pagerank/algorithm.js';

/** All that the CLI, the dashboard, sweeps and pipelines know of an algorithm. */
export interface Algorithm<Result = unknown> {
  /** Its name is the algorithm's, and its model's kind. Its `params` declare the flags and the input files. */
  readonly job: Job<object, Result>;
  readonly description: string;
  /** What follows `imru train NAME`. */
  readonly examples: readonly string[];
  /** The result, for a person to read. */
  summarize(result: Result): string;
  outline(result: Result): Outline;
  /** Whether it can be judged on held-out rows. */
  readonly holdsOut?: true;
}

/** In the order of the help. */
export const ALGORITHMS: readonly Algorithm[] = [gbt, kmeans, logistic, linear, pagerank, als];

export function findAlgorithm(name: string | undefined): Algorithm | undefined {
  return ALGORITHMS.find(({ job }) => job.name === name);
}
