import { setMaxListeners } from 'node:events';
import { CodedError } from '#api/errors.js';
import type { ErrorCode, ErrorReport } from '#api/report.js';
import type { RunEvent } from '#driver';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { readJsonLines } from '#store/lines.js';
import { bestOf, tallyOf } from '#store/workflow/read.js';
import type { Search, SweepEnd, Trial } from '#store/workflow/records.js';
import { failureOf } from '../failure.js';
import type { Ending, Manager } from '../manager.js';
import { childId } from '../runner.js';
import type { Runner } from '../runner.js';
import { schedule } from '../scheduler.js';
import type { Task } from '../scheduler.js';
import type { SweepReport } from '../types.js';
import { trialLimit } from './load.js';
import { Curve } from './median.js';
import { lossOf, suggest } from './suggest.js';

export interface SweepPlan {
  job: PreparedJob;
  search: Search;
  cwd: string;
}

/** No trial is to blame for these, and the next would meet them too. */
const HALTING: ErrorCode[] = ['BAD_OPTION', 'LAUNCH_FAILED', 'STORE_FAILED', 'VERSION_MISMATCH', 'RUN_LOCKED'];

/** Takes a sweep from where its journal stands to its end. */
export class Trials {
  private readonly search: Search;
  private readonly trials: readonly Trial[];
  private readonly finished?: Curve[];
  /** Cuts the running trials off, once the sweep has its verdict or is halted. */
  private readonly closing = new AbortController();

  /** `ways` is how many steps may want evaluators at the same time as this sweep, itself included. */
  constructor(
    private readonly manager: Manager,
    private readonly runner: Runner,
    private readonly plan: SweepPlan,
    private readonly ways: () => number = () => 1,
  ) {
    this.search = plan.search;
    this.trials = manager.journal.trials;
    if (plan.search.earlyStopping) this.finished = [];
    setMaxListeners(0, this.closing.signal);
  }

  /** `beforeEnd` may write files; if it throws, the sweep fails. */
  async run(beforeEnd?: (best: Trial | null) => Promise<void>): Promise<SweepReport> {
    const { manager, search } = this;
    const { runId } = manager.folder;
    const limits = { maxTrials: search.maxTrials, maxFailedTrials: search.maxFailedTrials };
    const resumed = manager.journal.startedAt !== undefined;
    manager.record({ type: 'started', runId, kind: 'sweep', resumed, limits });
    manager.signal.addEventListener('abort', () => this.closing.abort());
    await this.runAll().catch(manager.halt);
    const best = bestOf(this.trials, search.objective);
    const complete = !manager.signal.aborted && this.verdict().status === 'succeeded';
    await beforeEnd?.(complete ? best : null).catch(manager.halt);
    const { status, ...ending } = manager.end(() => this.verdict());
    return { runId, status, best, trials: [...this.trials], ...ending };
  }

  private async runAll(): Promise<void> {
    const { manager, search, trials } = this;
    const cutOff = trials.filter(({ status }) => status === 'cancelled' || status === 'interrupted');
    const isOver = (): boolean => manager.signal.aborted || this.earlyEnd() !== undefined;
    const left = (): number => cutOff.length + search.maxTrials - trials.length;
    if (isOver() || left() === 0) return;
    for (const trial of this.finished ? trials : []) {
      if (trial.status === 'succeeded') this.finished!.push(await this.replay(trial, []));
    }
    const parallel = Math.min(search.parallelTrials, left(), await this.runner.capacity());
    const next = (): Task | undefined => {
      if (isOver()) this.closing.abort();
      if (isOver() || left() === 0) return undefined;
      const { number, runId, params, startedAt } = cutOff.shift() ?? this.newTrial();
      const trial: Trial = { number, runId, params, status: 'running', value: null, startedAt };
      this.record(trial);
      return () => this.runTrial(trial, parallel);
    };
    await schedule(parallel, next, manager.halt);
  }

  private newTrial() {
    const number = this.trials.length + 1;
    const runId = childId(this.manager.folder.runId, `t${number}`);
    return { number, runId, params: suggest(this.search, this.trials), startedAt: Date.now() };
  }

  /** The curve of the rounds that a trial's run has logged so far. */
  private async replay({ runId }: Trial, others: readonly Curve[] | undefined): Promise<Curve> {
    const curve = new Curve(this.search.objective, others);
    for await (const { value } of readJsonLines<RunEvent>(this.runner.folderOf(runId).file('events.jsonl'))) {
      if (value.type === 'round') curve.add(value);
    }
    return curve;
  }

  private async runTrial(trial: Trial, parallel: number): Promise<void> {
    const { search, closing } = this;
    const curve = await this.replay(trial, this.finished);
    const stopping = new AbortController();
    const stop = (): void => stopping.abort();
    closing.signal.addEventListener('abort', stop);
    if (closing.signal.aborted || curve.stopped) stop();
    const error = await this.runner
      .run({
        ...this.plan,
        runId: trial.runId,
        parent: this.manager.folder.runId,
        plan: { params: { ...search.params, ...trial.params }, partitions: search.partitions, seed: search.runSeed },
        ways: parallel * this.ways(),
        signal: stopping.signal,
        onEvent(event) {
          if (event.type === 'round') curve.add(event);
          if (curve.stopped) stop();
        },
      })
      .then(
        () => undefined,
        (thrown: unknown) => failureOf(thrown).error,
      );
    closing.signal.removeEventListener('abort', stop);
    if (error && HALTING.includes(error.code)) this.manager.halt(new CodedError(error.code, error.message));
    const outcome = this.judge(curve, error);
    if (outcome.status === 'succeeded') this.finished?.push(curve);
    this.record({ ...trial, ...outcome, endedAt: Date.now() });
  }

  private judge({ last, stopped, others }: Curve, error?: ErrorReport): Pick<Trial, 'status'> & Partial<Trial> {
    const { metric } = this.search.objective;
    const fail = (why: string) =>
      // The limit on failures is exact: one that comes after the verdict is left for a resume to find again.
      this.earlyEnd() ? { status: 'cancelled' as const } : { status: 'failed' as const, error: why };
    if (error && !stopped) {
      if (this.closing.signal.aborted) return { status: 'cancelled' };
      if (error.code !== 'CANCELLED') return fail(error.message);
      // Somebody has cancelled this trial alone.
      return { status: 'stopped', ...(last && !Number.isNaN(last.value) && last) };
    }
    const nan = `its last ${metric} is NaN`;
    if (!last) {
      const problem = `reported no metric "${metric}"; it has ${[...others].join(', ') || 'no metrics'}`;
      // If no trial has had the metric, its name is wrong, and the rest would only say so again.
      if (!this.trials.some((trial) => trial.value !== null || trial.error === nan)) {
        const fix = 'set objective.metric to a metric that the job reports, and start a new sweep';
        this.manager.halt(new CodedError('BAD_PARAMS', `the first trial to finish ${problem}; ${fix}`));
      }
      return fail(`it ${problem}`);
    }
    if (Number.isNaN(last.value)) return fail(nan);
    return { status: stopped ? 'stopped' : 'succeeded', ...last };
  }

  private record(trial: Trial): void {
    const others = this.trials.filter(({ number }) => number !== trial.number);
    this.manager.record({ type: 'trial', trial, tally: tallyOf([...others, trial], this.search.maxTrials) });
  }

  private earlyEnd(): SweepEnd | undefined {
    const { objective, maxFailedTrials = Infinity } = this.search;
    const { goal } = objective;
    const best = bestOf(this.trials, objective);
    if (best && goal !== undefined && lossOf(best.value!, objective) <= lossOf(goal, objective)) return 'goal';
    return tallyOf(this.trials).failed >= Math.max(1, maxFailedTrials) ? 'maxFailedTrials' : undefined;
  }

  private verdict(): Ending {
    const { search, trials } = this;
    const endedBy = this.earlyEnd() ?? (trials.length === trialLimit(search, Infinity) ? 'grid' : 'maxTrials');
    if (endedBy !== 'maxFailedTrials' && bestOf(trials, search.objective)) return { status: 'succeeded', endedBy };
    const failed = trials.filter(({ status }) => status === 'failed');
    const problem =
      endedBy === 'maxFailedTrials'
        ? `the failed trials have reached their limit, ${failed.length}`
        : 'no trial has succeeded';
    const cause = failed.slice(-1).map(({ number, error }) => `; trial ${number}: ${error}`);
    return { status: 'failed', endedBy, error: { code: 'TRIALS_FAILED', message: [problem, ...cause].join('') } };
  }
}
