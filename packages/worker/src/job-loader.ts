import { algorithmOf } from '#api/job.js';
import type { Job } from '#api/job.js';
import { loadBundledJob } from '#engine/bundled-job.js';
import type { Timers } from '#engine/job-timers.js';
import type { Setup } from '#protocol/messages.js';

/** A function of an algorithm, which makes its module forget a run. Bundles stored by older releases have none. */
const END_RUN = Symbol.for('imru.endRun');

/**
 * Evaluates each run's bundle afresh, unless it is the same algorithm of imru/ml as the last. Those keep nothing in their
 * modules that changes a result, and new copies of their classes would make V8 optimise the same loops again.
 */
export class JobLoader {
  private kept?: { source: Setup['job']; job: Job; endRun: () => void };

  constructor(private readonly timers: Timers) {}

  async load(source: Setup['job']): Promise<Job> {
    const { code, module, name } = source;
    const { kept } = this;
    if (kept?.source.code === code && kept.source.module === module && kept.source.name === name) return kept.job;
    this.kept = undefined;
    const job = await loadBundledJob(code, module, name, this.timers);
    const endRun = Reflect.get(job, END_RUN) as (() => void) | undefined;
    if (endRun && algorithmOf(job, module)) this.kept = { source, job, endRun };
    return job;
  }

  endRun(): void {
    this.kept?.endRun();
  }
}
