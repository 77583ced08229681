// A sweep's word on its trials, which lists and pages show in place of how their runs ended. The page shares it with the
// terminal, so it uses nothing of Node's.
import type { Cells } from '../comparison.js';
import type { StoredPipeline, StoredSweep } from './read.js';
import type { Trial } from './records.js';

/** A trial, with the name of the metric that its value is of. */
export type Verdict = Trial & { metric: string };

/** A stopped trial's run is `cancelled`, or even `succeeded`, as is one that gave NaN. A run resumed by hand is `running`. */
export function statusUnder<Own extends string>(verdict: Verdict | undefined, own: Own): Own | 'stopped' | 'failed' {
  const judged = verdict?.status;
  return own !== 'running' && (judged === 'stopped' || judged === 'failed') ? judged : own;
}

/** A run as its sweep sees it. It may have gone on for some rounds after it was stopped, and those do not count. */
export function judged<Run extends { status: string; metrics?: Cells }>(
  run: Run,
  verdict?: Verdict,
): Omit<Run, 'status'> & { status: Run['status'] | 'stopped' | 'failed' } {
  const status = statusUnder<Run['status']>(verdict, run.status);
  if (status !== 'stopped' || typeof verdict?.value !== 'number') return { ...run, status };
  // JSON has no infinity.
  const value = Number.isFinite(verdict.value) ? verdict.value : String(verdict.value);
  return { ...run, status, metrics: { ...run.metrics, [verdict.metric]: value } };
}

export function verdictsOf({ trials, search }: StoredSweep): Verdict[] {
  // A damaged line of the journal leaves a hole.
  return Object.values(trials).map((trial) => ({ ...trial, metric: search.objective.metric }));
}

/** By the ids of the runs. A parent that cannot be read gives none. */
export async function readVerdicts(
  runs: readonly { parent?: string }[],
  read: (parent: string) => Promise<StoredSweep | StoredPipeline | undefined>,
): Promise<Map<string, Verdict>> {
  const verdicts = new Map<string, Verdict>();
  for (const parent of new Set(runs.flatMap((run) => run.parent ?? []))) {
    const sweep = await read(parent).catch(() => undefined);
    for (const verdict of sweep?.kind === 'sweep' ? verdictsOf(sweep) : []) verdicts.set(verdict.runId, verdict);
  }
  return verdicts;
}
