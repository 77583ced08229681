// What the page and the terminal both say of sweeps and pipelines.
import type { Membership } from './membership.js';

/** How many failed steps a pipeline's error names. Its steps' records have them all. */
export const MAX_NAMED_FAILURES = 5;

/** What a cancel of one of its runs does to a running sweep or pipeline. */
export function describeCancel({ parent, running, trial, step }: Partial<Membership> = {}): string | undefined {
  if (running && trial) {
    return `Trial ${trial.number} stops for good: sweep ${parent} gives it up, and goes on with its other trials.`;
  }
  if (!running || !step) return undefined;
  const later = 'Running the pipeline again takes the step on from where it stopped.';
  return `Step ${step.name} fails with no retry, the steps after it are blocked, and pipeline ${parent} fails. ${later}`;
}
