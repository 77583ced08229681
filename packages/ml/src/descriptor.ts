import type { Job } from '#api';
import type { Outline } from './outline.js';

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
