import { setImmediate } from 'node:timers/promises';
import { CodedError, JobFailedError } from '#api/errors.js';
import { isJob } from '#api/job.js';
import type { Job } from '#api/job.js';
import type { ErrorReport, LogEvent, Report, RoundEvent, TaskId } from '#api/report.js';
import type { Metrics } from '#api/steps.js';
import { describeValue } from '#api/values.js';
import { decodeValue } from './codec.js';
import { copyValue } from './copy.js';
import { limitDisposals } from './disposal.js';
import { cancelled, noCounts, refusal, reportFailure, taskName, toFailure } from './failure.js';
import { fingerprint } from './fingerprint.js';
import { checkInProcessOptions } from './in-process-options.js';
import { listenerFailed } from './listener.js';
import { loadPartition } from './load.js';
import { LocalFold } from './local-fold.js';
import { filesOf } from './local-files.js';
import { createEventLogger } from './logging.js';
import { MapTask, SharedInput } from './map-task.js';
import { makePlan } from './plan.js';
import type { Plan, PlanOptions } from './plan.js';
import { NanWatch, roundLimitReached } from './runaway.js';
import type { Scope } from './scope.js';
import { UpdateTask, isReported, toRoundEvent } from './update-task.js';
import type { Position } from './update-task.js';

/** The options of `runInProcess`. */
export interface InProcessOptions<Params = unknown> extends PlanOptions<Params> {
  /** Fails the run if the job has not finished after this many rounds. */
  roundLimit?: number;
  signal?: AbortSignal;
  onEvent?: (event: RoundEvent | LogEvent) => void;
}

const RUN_ID = 'in-process';
const YIELD_EVERY_MS = 20;

/**
 * Runs a job in this process, with no sockets and no files, to the same bits as `run`. Nothing is retried: the first
 * exception rejects, as the `cause` of a `JobFailedError`.
 */
export async function runInProcess<Params, Result>(
  job: Job<Params, Result>,
  options: InProcessOptions<NoInfer<Params>> = {},
): Promise<Report<Result>> {
  if (!isJob(job)) {
    const problem = `runInProcess takes what defineJob returns, not ${describeValue(job)}; import the job and pass it`;
    throw refusal(RUN_ID, new CodedError('BAD_JOB', problem));
  }
  const problem = checkInProcessOptions(options);
  if (problem) throw refusal(RUN_ID, problem);
  let rejection: CodedError | undefined;
  const onEvent = (event: RoundEvent | LogEvent): void => {
    const returned: unknown = options.onEvent?.(event);
    if (returned instanceof Promise) returned.catch((thrown) => (rejection ??= listenerFailed('onEvent', thrown)));
  };
  const { signal, roundLimit = Infinity } = options;
  const interruption = (rounds: number): CodedError | undefined => {
    if (rejection ?? signal?.aborted) return rejection ?? cancelled();
    return rounds < roundLimit
      ? undefined
      : new CodedError('ROUND_LIMIT', roundLimitReached(roundLimit, rounds).message);
  };
  const logger = createEventLogger(onEvent);
  const plan = await makePlan(job as Job, options, logger).catch((error: unknown) => {
    throw refusal(RUN_ID, error);
  });
  const { params, seed, parts } = plan;
  const surroundings = { logger, files: filesOf(plan), disposing: limitDisposals((message) => logger.warn(message)) };
  const scope = { job: job as Job, params, partitions: parts.length, seed, attempt: 0, ...surroundings };
  return (await new InProcessRun(scope, plan, onEvent, interruption).run()) as Report<Result>;
}

class InProcessRun {
  private readonly disposals: [TaskId, { dispose(): Promise<void> }][] = [];
  private readonly failed = new Set<TaskId>();
  private readonly mappers: MapTask[] = [];
  private readonly nans = new NanWatch();
  private running: TaskId = 'update';
  private rounds = 0;
  private metrics: Metrics = {};

  constructor(
    private readonly scope: Scope,
    private readonly plan: Plan,
    private readonly onEvent: (event: RoundEvent) => void,
    /** Why no further round may start, if there is a reason. */
    private readonly interruption: (rounds: number) => CodedError | undefined,
  ) {}

  async run(): Promise<Report> {
    let result: unknown;
    try {
      result = decodeValue(await this.iterate());
    } catch (cause) {
      const failure = toFailure(cause);
      const isCancel = failure.fatal === 'CANCELLED';
      const isInterrupted = isCancel || failure.fatal === 'ROUND_LIMIT';
      if (!isInterrupted) this.failed.add(this.running);
      const error: ErrorReport = reportFailure(isInterrupted ? 'in-process' : taskName(this.running), failure);
      const report = { ...(await this.end()), result: undefined, error };
      throw new JobFailedError({ ...report, status: isCancel ? 'cancelled' : 'failed' }, { cause });
    }
    return { ...(await this.end()), status: 'succeeded', result, resultHash: fingerprint(result) };
  }

  private async iterate(): Promise<Uint8Array> {
    for (const [index, part] of this.plan.parts.entries()) {
      const loaded = await this.own(index, () => loadPartition(this.scope, index, part, this.plan.inMemory));
      this.mappers.push(await this.own(index, () => MapTask.create(this.scope, loaded)));
    }
    const updater = await this.own('update', () => UpdateTask.create(this.scope));
    let startedAt = performance.now();
    let yieldedAt = startedAt;
    let advance = await updater.initialize();
    for (;;) {
      const now = performance.now();
      const { record, position, result } = advance;
      this.rounds = record.round;
      if (record.metrics) this.metrics = { ...this.metrics, ...(decodeValue(record.metrics) as Metrics) };
      if (isReported(record)) this.report(toRoundEvent({ ...record, durationMs: now - startedAt }));
      if (!position) return result;
      // Lets timers and signals through, which a chain of promises would starve.
      if (now - yieldedAt > YIELD_EVERY_MS) yieldedAt = await setImmediate(now);
      const interruption = this.interruption(position.round);
      if (interruption) throw interruption;
      startedAt = now;
      const total = await mapReduce(this.scope, this.mappers, position, (task) => (this.running = task));
      this.running = 'update';
      advance = await updater.update(total, position);
    }
  }

  private report(event: RoundEvent): void {
    this.onEvent(event);
    const warning = this.nans.warningFor(event);
    if (warning) this.scope.logger.warn(warning);
  }

  private async own<T extends { dispose(): Promise<void> }>(task: TaskId, create: () => Promise<T>): Promise<T> {
    this.running = task;
    const owned = await create();
    this.disposals.push([task, owned]);
    return owned;
  }

  private async end(): Promise<Pick<Report, 'runId' | 'rounds' | 'metrics' | 'counts'>> {
    for (const [task, owned] of this.disposals.reverse()) await owned.dispose().catch(() => this.failed.add(task));
    const startedTasks = this.scope.partitions + 1;
    const failedTasks = this.failed.size;
    const counts = {
      ...noCounts(),
      attempts: 1,
      startedTasks,
      failedTasks,
      completedTasks: startedTasks - failedTasks,
    };
    return { runId: RUN_ID, rounds: this.rounds, metrics: this.metrics, counts };
  }
}

/** The total of the round after `position`. `onMap` is told each partition before it is mapped. */
async function mapReduce(
  { job, params }: Scope,
  mappers: readonly MapTask[],
  position: Position,
  onMap: (index: number) => void,
): Promise<unknown> {
  const input = new SharedInput(copyValue(position.input, 'input'), position.round + 1);
  const fold = new LocalFold(job.reduce, mappers.length, { params, input: input.value });
  for (const [index, mapper] of mappers.entries()) {
    onMap(index);
    fold.add(index, fold.lift(await mapper.map(input)));
  }
  return fold.total;
}
