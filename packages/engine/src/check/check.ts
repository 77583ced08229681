import type { ErrorReport } from '#api/report.js';
import { reportFailure, toFailure, toThrown } from '../failure.js';
import { Ambient } from './ambient.js';
import type { Site } from './ambient.js';
import { Baseline } from './baseline.js';
import { Found, describeCall } from './finding.js';
import type { Call, Finding } from './finding.js';
import { Trial } from './trial.js';
import type { Subject } from './trial.js';
import { CLEAN, variations } from './trials.js';
import type { Variation } from './trials.js';

export interface CheckSettings {
  /** The most rounds of each trial. */
  rounds: number;
  /** Finds the job's own code in a stack trace. */
  locate: (stack: string) => Site | undefined;
  /** Is told the name of each trial as it starts. */
  onTrial?: (name: string) => void;
}

export interface Verdict {
  /** How many rounds the clean trial reached, and whether the job ended in them. */
  rounds: number;
  finished: boolean;
  /** The trials that passed. */
  trials: string[];
  finding?: Finding;
  /** The job failed in the clean trial, as it would in a run. */
  error?: ErrorReport;
}

class CleanFailure extends Error {
  constructor(readonly report: ErrorReport) {
    super(report.message);
  }
}

/** Runs a job clean, then under each variation, up to the first finding. */
export async function runTrials(subject: Subject, settings: CheckSettings): Promise<Verdict> {
  const baseline = new Baseline();
  const verdict: Verdict = { rounds: 0, finished: false, trials: [] };
  const run = async (variation?: Variation): Promise<Trial> => {
    const name = variation?.name ?? 'clean';
    settings.onTrial?.(name);
    const ambient = new Ambient(settings.locate, variation?.hurriedClock ?? false);
    const trial = new Trial(subject, variation ?? CLEAN, {
      call: (call, body) => watchCall(ambient, variation, call, body),
      see(call, value) {
        if (!variation) return baseline.record(call, value);
        const evidence = baseline.compare(call, value);
        if (evidence) throw blame(ambient, variation, call, 'gave another value', evidence);
      },
    });
    const uninstall = ambient.install();
    try {
      await trial.run(settings.rounds);
    } finally {
      uninstall();
      if (!variation) Object.assign(verdict, { rounds: trial.rounds, finished: trial.finished });
    }
    verdict.trials.push(name);
    return trial;
  };
  try {
    const { stateful } = await run();
    for (const variation of variations(stateful)) await run(variation);
    return verdict;
  } catch (error) {
    if (error instanceof Found) return { ...verdict, finding: error.finding };
    if (error instanceof CleanFailure) return { ...verdict, error: error.report };
    throw error;
  }
}

async function watchCall<T>(
  ambient: Ambient,
  variation: Variation | undefined,
  call: Call,
  body: () => T,
): Promise<Awaited<T>> {
  const earlier = ambient.readings.length;
  const value = await ambient.during(call, body).catch((error: unknown) => {
    if (!variation) throw new CleanFailure(reportFailure(describeCall(call), toFailure(error)));
    throw blame(ambient, variation, call, 'threw', { thrown: toThrown(error) });
  });
  // A package may draw for a name or a delay, and the top level for a parameter's default, which the run stores. Those
  // draws count only if a value differs.
  const draw = ambient.readings.slice(earlier).find(({ code, direct }) => code === 'MATH_RANDOM' && direct);
  if (draw && call.stage !== 'import')
    throw new Found('MATH_RANDOM', call, 'called Math.random()', { site: draw.site });
  return value;
}

function blame(
  ambient: Ambient,
  { code, when }: Variation,
  call: Call,
  verb: string,
  evidence: Pick<Finding, 'difference' | 'thrown'>,
): Found {
  const what = `${verb} ${when}`;
  if (code !== 'UNSTABLE_RESULT' && code !== 'CLOCK') return new Found(code, call, what, evidence);
  const suspect = ambient.suspectFor(call);
  if (suspect) return new Found(suspect.code, call, what, { ...evidence, site: suspect.site });
  // With no reading of a clock, the value is merely one that came out equal in the repeat by chance.
  return new Found(call.stage === 'load' ? 'UNSTABLE_LOAD' : 'UNSTABLE_RESULT', call, what, evidence);
}
