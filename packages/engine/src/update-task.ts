import { CodedError } from '#api/errors.js';
import type { RoundEvent } from '#api/report.js';
import type { Metrics, Step } from '#api/steps.js';
import type { UpdateFunction } from '#api/tasks.js';
import { describeValue, isRecord, pathSegment } from '#api/values.js';
import { decodeValue, encodeValue } from './codec.js';
import { copyValue } from './copy.js';
import { Instance } from './scope.js';
import type { Scope } from './scope.js';
import { StateKeeper } from './state-keeper.js';

/** Where a job stands between two rounds: all that the update task needs to go on. */
export interface Position {
  /** The last finished round. */
  readonly round: number;
  /** The next round's input. */
  readonly input: unknown;
  readonly state: unknown;
}

export interface EncodedPosition {
  round: number;
  input: Uint8Array;
  state: Uint8Array;
}

/** What a round reports. Its values are encoded at once, as the job may change them in the next round. */
export interface RoundRecord {
  round: number;
  durationMs: number;
  metrics?: Uint8Array;
  result?: Uint8Array;
}

export type Advance = { record: Omit<RoundRecord, 'durationMs'> } & (
  { position: Position; result?: undefined } | { position?: undefined; result: Uint8Array }
);

/** The update function, for one attempt. It holds no position itself, so that a position outlives it. */
export class UpdateTask {
  private readonly keeper: StateKeeper;

  private constructor(private readonly updater: Instance<UpdateFunction>) {
    this.keeper = new StateKeeper(updater.value, updater.context(0).logger);
  }

  static async create(scope: Scope): Promise<UpdateTask> {
    return new UpdateTask(await Instance.build<UpdateFunction>(scope.job.update, ['initialize', 'update'], scope));
  }

  async initialize(): Promise<Advance> {
    return advance(
      await this.updater.value.initialize(this.updater.context(0)),
      'initialize',
      0,
      undefined,
      this.keeper,
    );
  }

  /** Uses up `position`, even when it throws: the job may change its input and state. */
  async update(total: unknown, { round: before, input, state }: Position): Promise<Advance> {
    const round = before + 1;
    const { params, partitions, attempt, logger, random, files } = this.updater.context(round);
    const context = { params, partitions, attempt, logger, random, files, round, input, state };
    return advance(await this.updater.value.update(total, context), 'update', round, state, this.keeper);
  }

  get needsDisposal(): boolean {
    return this.updater.needsDisposal;
  }

  dispose(): Promise<void> {
    return this.updater.dispose();
  }
}

/** The key of a `done` step under which imru/ml puts its held-out verdict, to be logged but kept out of the run's result. */
const ROUND_RESULT = Symbol.for('imru.roundResult');
const STEP_FIELDS = ['kind', 'input', 'state', 'metrics', 'result'];
const STEP_OPTIONS = { next: '{ state, metrics, result }', done: '{ metrics }' };

function advance(
  step: Step<unknown, unknown>,
  method: string,
  round: number,
  state: unknown,
  keeper: StateKeeper,
): Advance {
  if (!isRecord(step) || (step.kind !== 'next' && step.kind !== 'done')) {
    throw new CodedError('BAD_JOB', `${method}() returned ${describeValue(step)}; return next(input) or done(result)`);
  }
  const stray = Object.keys(step).find((key) => !STEP_FIELDS.includes(key));
  if (stray !== undefined) {
    throw new CodedError('BAD_JOB', `${step.kind}() has no option "${stray}"; it takes ${STEP_OPTIONS[step.kind]}`);
  }
  const metrics = step.metrics === undefined ? undefined : encodeMetrics(step.metrics);
  const reported: unknown = step.kind === 'done' ? Reflect.get(step, ROUND_RESULT) : step.result;
  const result = reported === undefined ? undefined : encodeValue(reported, 'result');
  if (step.kind === 'done') return { record: { round, metrics, result }, result: encodeValue(step.result, 'result') };

  // Copies are what a checkpoint would give back. With the originals, a buffer that the job reuses, or one array in
  // both input and state, would act differently after a recovery.
  const input = copyValue(step.input, 'input');
  const kept = keeper.keep(step.state === undefined ? state : step.state);
  return { record: { round, metrics, result }, position: { round, input, state: kept } };
}

function encodeMetrics(metrics: unknown): Uint8Array {
  if (!isRecord(metrics)) throw new CodedError('BAD_VALUE', 'metrics must be a record of numbers');
  const given = Object.entries(metrics).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (typeof value === 'number') continue;
    const what = `metrics${pathSegment(name)} is ${describeValue(value)}`;
    throw new CodedError('BAD_VALUE', `${what}, but metrics are numbers; report other values as \`result\``);
  }
  return encodeValue(Object.fromEntries(given), 'metrics');
}

export function encodePosition({ round, input, state }: Position): EncodedPosition {
  return { round, input: encodeValue(input, 'input'), state: encodeValue(state, 'state') };
}

export function decodePosition({ round, input, state }: EncodedPosition): Position {
  return { round, input: decodeValue(input), state: decodeValue(state) };
}

/** `initialize` is a round only when it has something to say. */
export function isReported({ round, metrics, result }: Omit<RoundRecord, 'durationMs'>): boolean {
  return round > 0 || metrics !== undefined || result !== undefined;
}

export function toRoundEvent({ round, durationMs, metrics, result }: RoundRecord): RoundEvent {
  const event: RoundEvent = { type: 'round', round, durationMs };
  if (metrics) event.metrics = decodeValue(metrics) as Metrics;
  if (result) event.result = decodeValue(result);
  return event;
}
