import { sep } from 'node:path';
import { badOption } from '#api/errors.js';
import type { Job } from '#api/job.js';
import { BUNDLE_FILE, loadBundledJob } from '#engine/bundled-job.js';
import type { Site } from '#engine/check/ambient.js';
import { runTrials } from '#engine/check/check.js';
import type { CheckSettings, Verdict } from '#engine/check/check.js';
import { limitDisposals } from '#engine/disposal.js';
import { refusal } from '#engine/failure.js';
import { createLogger } from '#engine/logging.js';
import { makePlan } from '#engine/plan.js';
import type { PlanOptions } from '#engine/plan.js';
import { prepareJob } from './bundle/prepare-job.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { StackMapper } from './bundle/stacks.js';

export interface CheckOptions extends PlanOptions, Partial<Pick<CheckSettings, 'rounds' | 'onTrial'>> {
  onWarning?: (message: string) => void;
}

export interface CheckReport extends Verdict {
  status: 'passed' | 'failed';
  job?: string;
  partitions?: number;
}

const DEFAULT_ROUNDS = 20;

/**
 * Tests whether a job keeps the rules that recovery needs. It replaces globals while it runs, so it is for a process
 * that does nothing else.
 */
export async function checkJob(source: Job | string, options: CheckOptions = {}): Promise<CheckReport> {
  const { rounds = DEFAULT_ROUNDS, onTrial, onWarning = () => {} } = options;
  let prepared: PreparedJob | undefined;
  try {
    if (!Number.isSafeInteger(rounds) || rounds < 1) {
      throw badOption(`rounds (--rounds) must be a whole number of at least 1, not ${rounds}`);
    }
    const { job, module, bundle } = (prepared = await prepareJob(source));
    const logger = createLogger(() => {});
    const plan = await makePlan(job, options, logger);
    const stacks = new StackMapper(bundle.sourceMap);
    const disposing = limitDisposals(onWarning);
    const { finding, error, ...verdict } = await runTrials(
      { importJob: () => loadBundledJob(bundle.code, module, job.name), plan, logger, disposing },
      { rounds, onTrial, locate: (stack) => locate(stack, stacks) },
    );
    return {
      status: finding || error ? 'failed' : 'passed',
      job: job.name,
      partitions: plan.parts.length,
      ...verdict,
      finding: finding?.thrown ? { ...finding, thrown: stacks.thrown(finding.thrown) } : finding,
      error: error && stacks.report(error),
    };
  } catch (cause) {
    const error = refusal('', cause).report.error!;
    return { status: 'failed', rounds: 0, finished: false, trials: [], error: prepared?.stacks.report(error) ?? error };
  }
}

/** The innermost frame in the job's own files, or failing that in a package that it bundles. */
function locate(stack: string, stacks: StackMapper): Site | undefined {
  const places = Array.from(stack.matchAll(/([^\s(]+:\d+:\d+)\)?$/gm), ([, place]) => place!);
  const sites = places.map((place) => (place.startsWith(BUNDLE_FILE) ? stacks.text(place) : undefined));
  const own = sites.findIndex((site) => site !== undefined && !site.split(sep).includes('node_modules'));
  const site = sites[own] ?? sites.find(Boolean);
  return site === undefined ? undefined : { site, direct: own === 0 };
}
