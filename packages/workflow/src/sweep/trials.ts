import { setMaxListeners } from 'node:events';
import { CodedError } from '#api/errors.js';
import type { ErrorCode, ErrorReport } from '#api/report.js';
import type { RunEvent } from '#driver';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { readJsonLines } from '#store/lines.js';
import type { RunFolder } from '#store/run-folder.js';
import { bestOf, tallyOf } from '#store/workflow/read.js';
import { isCutOff } from '#store/workflow/records.js';
import type { Search, Trial } from '#store/workflow/records.js';
import { failureOf } from '../failure.js';
import type { Manager } from '../manager.js';
import { childId } from '../runner.js';
import type { RunRequest, Runner } from '../runner.js';
import { schedule } from '../scheduler.js';
import type { Task } from '../scheduler.js';
import type { SweepReport } from '../types.js';
import { Curve } from './curve.js';
import { earlyEndOf, endingOf } from './ending.js';
import { stopByHalving } from './halving.js';
import { stopByMedian } from './median.js';
import { roomOf, suggest } from './suggest.js';

export interface SweepPlan {
  job: PreparedJob;
  search: Search;
  cwd: string;
}

/** No trial is to blame for these, and the next would meet them too. */
const HALTING: ErrorCode[] = [
  'BAD_OPTION',
  'LAUNCH_FAILED',
  'STORE_FAILED',
  'S3_FAILED',
  'VERSION_MISMATCH',
  'RUN_LOCKED',
];

const STOPPING_RULES = { median: stopByMedian, halving: stopByHalving };

/** Takes a sweep from where its journal stands to its end. */
export class Trials {
  private readonly search: Search;
  private readonly trials: readonly Trial[];
  /** By the trial's number. Empty without early stopping. */
  private readonly curves = new Map<number, Curve>();
  /** Cuts the running trials off, once the sweep has its verdict or is halted. */
  private readonly closing = new AbortController();

  /** `ways` is how many steps may want evaluators at the same time as this sweep, itself included. */
  constructor(
    private readonly manager: Manager,
    private readonly runner: Runner,
    private readonly plan: SweepPlan,
    private readonly ways: () => number = () => 1,
  ) {
    this.trials = manager.journal.trials;
    this.search = { ...plan.search, maxTrials: Math.min(plan.search.maxTrials, roomOf(plan.search, this.trials)) };
    setMaxListeners(0, this.closing.signal);
  }

  /** `beforeEnd` may write files; if it throws, the sweep fails. If the sweep has succeeded, it can ask for the best run. */
  async run(beforeEnd?: (bestRun?: () => Promise<RunFolder>) => Promise<void>): Promise<SweepReport> {
    const { manager, search } = this;
    const { runId } = manager.folder;
    const limits = { maxTrials: search.maxTrials, maxFailedTrials: search.maxFailedTrials };
    const resumed = manager.journal.startedAt !== undefined;
    manager.record({ type: 'started', runId, kind: 'sweep', resumed, limits });
    manager.signal.addEventListener('abort', () => this.closing.abort());
    await this.runAll().catch(manager.halt);
    const best = bestOf(this.trials, search.objective);
    const complete = !manager.signal.aborted && endingOf(search, this.trials).status === 'succeeded';
    await beforeEnd?.(complete && best ? () => this.runOf(best) : undefined).catch(manager.halt);
    const { status, ...ending } = manager.end(() => endingOf(search, this.trials));
    return { runId, status, best, trials: [...this.trials], ...ending };
  }

  private async runAll(): Promise<void> {
    const { manager, search, trials } = this;
    const cutOff = trials.filter(isCutOff);
    const isOver = (): boolean => manager.signal.aborted || earlyEndOf(search, trials) !== undefined;
    const left = (): number => cutOff.length + search.maxTrials - trials.length;
    if (isOver() || left() === 0) return;
    for (const trial of search.earlyStopping ? trials : []) {
      if (trial.status !== 'succeeded' && trial.status !== 'stopped') continue;
      const curve = await this.replay(trial, new Curve(search.objective, () => undefined));
      this.curves.set(trial.number, Object.assign(curve, { status: trial.status }));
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

  /** The curve of the rounds that a trial's run has logged so far, up to the one that gave it its value. */
  private async replay({ runId, round = Infinity }: Trial, curve: Curve): Promise<Curve> {
    for await (const { value } of readJsonLines<RunEvent>(this.runner.folderOf(runId).file('events.jsonl'))) {
      if (value.type === 'round' && value.round <= round) curve.add(value);
    }
    return curve;
  }

  private newCurve({ number }: Trial): Curve {
    const { objective, earlyStopping } = this.search;
    if (!earlyStopping) return new Curve(objective);
    const rivalsOf = (own: Curve): Curve[] => [...this.curves.values()].filter((curve) => curve !== own);
    const curve = new Curve(objective, (own) => STOPPING_RULES[earlyStopping](own, rivalsOf(own)));
    this.curves.set(number, curve);
    return curve;
  }

  private requestOf({ runId, params }: Trial, parallel: number): Omit<RunRequest, 'signal' | 'onEvent'> {
    const { search } = this;
    const plan = { params: { ...search.params, ...params }, partitions: search.partitions, seed: search.runSeed };
    return { ...this.plan, runId, parent: this.manager.folder.runId, plan, ways: parallel * this.ways() };
  }

  /** The run of a trial that has succeeded. One that has been deleted is run again. */
  private async runOf(trial: Trial): Promise<RunFolder> {
    const { manager, runner } = this;
    const folder = runner.folderOf(trial.runId);
    if (folder.exists && folder.readOutcome()?.status === 'succeeded') return folder;
    manager.record({ type: 'warning', message: `the result of trial ${trial.number} was deleted, so it runs again` });
    await runner.run({ ...this.requestOf(trial, 1), signal: manager.signal, onEvent() {} });
    return folder;
  }

  private async runTrial(trial: Trial, parallel: number): Promise<void> {
    const { closing } = this;
    const curve = await this.replay(trial, this.newCurve(trial));
    const stopping = new AbortController();
    const stop = (): void => stopping.abort();
    closing.signal.addEventListener('abort', stop);
    if (closing.signal.aborted || curve.stopped) stop();
    const error = await this.runner
      .run({
        ...this.requestOf(trial, parallel),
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
    curve.status = outcome.status;
    this.record({ ...trial, ...outcome, endedAt: Date.now() });
  }

  private judge({ last, stopped, others }: Curve, error?: ErrorReport): Pick<Trial, 'status'> & Partial<Trial> {
    const { metric } = this.search.objective;
    const fail = (why: string) =>
      // The limit on failures is exact: one that comes after the verdict is left for a resume to find again.
      earlyEndOf(this.search, this.trials)
        ? { status: 'cancelled' as const }
        : { status: 'failed' as const, error: why };
    if (error && !stopped) {
      if (this.closing.signal.aborted) return { status: 'cancelled' };
      if (error.code !== 'CANCELLED') return fail(error.message);
      // Somebody has cancelled this trial alone.
      return { status: 'stopped', reason: 'its run was cancelled', ...(last && !Number.isNaN(last.value) && last) };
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
    return stopped ? { status: 'stopped', reason: stopped, ...last } : { status: 'succeeded', ...last };
  }

  private record(trial: Trial): void {
    const trials = [...this.trials.filter(({ number }) => number !== trial.number), trial];
    const tally = tallyOf(trials, this.search.maxTrials);
    if (earlyEndOf(this.search, trials) === 'goal') tally.left = 0;
    this.manager.record({ type: 'trial', trial, tally });
  }
}
