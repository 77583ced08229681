import type { Files } from './files.js';
import type { Step } from './steps.js';
import type { Logger, Partition } from './tokens.js';

type Awaitable<T> = T | Promise<T>;

/** What every task is told of its run. */
export interface Context<P = unknown> {
  readonly params: P;
  /** How many partitions the run has. */
  readonly partitions: number;
  /** From 0; each recovery opens a new one. */
  readonly attempt: number;
  readonly logger: Logger;
  /** Uniform in [0, 1), seeded from the run's seed, the partition and the round. */
  readonly random: () => number;
  /** For `plan` and `load`: the files of the driver's machine and objects in S3, on any host. */
  readonly files: Files;
}

/**
 * What a loader's `plan` is told. Its `partitions` is the count that the user or the job asked for. The plan's length
 * wins.
 */
export interface PlanContext<P = unknown> extends Context<P> {
  /** True when the user chose `partitions` for this run, false when it is the job's default. */
  readonly requested: boolean;
  /**
   * Present on a fleet. Returns a copy of what `make` returned for the same `key` in an earlier run of this code, if the
   * files that it touched through its own `files` are unchanged. The key and the value must travel.
   */
  readonly reuse?: <T>(key: unknown, make: (context: Pick<Context, 'files' | 'logger'>) => Promise<T>) => Promise<T>;
}

/** What `map` is told, with its partition's data. */
export interface MapContext<Data = unknown, P = unknown, Descriptor = unknown> extends Context<P> {
  readonly data: Data;
  readonly partition: Partition<Descriptor>;
  /** From 1. */
  readonly round: number;
}

/** What `update` is told, with the round's input and the state. */
export interface UpdateContext<Input = unknown, State = unknown, P = unknown> extends Context<P> {
  /** From 1. */
  readonly round: number;
  /** This round's input: a private copy, free to change. */
  readonly input: Input;
  readonly state: State;
}

/** Plans the partitions, and loads the data of each. */
export interface DataLoader<Data = unknown, Descriptor = unknown, P = unknown> {
  /** Runs once, on the driver's machine, and returns one descriptor per partition. */
  plan?(context: PlanContext<P>): Awaitable<readonly Descriptor[]>;
  /**
   * Lets the runs of a fleet share a partition's data. It returns a value that travels and names all that `load` depends
   * on, or undefined to load afresh. Files that either touches through `context.files` are watched for changes.
   */
  key?(partition: Partition<Descriptor>, context: Context<P>): unknown;
  /** Must be deterministic. */
  load(partition: Partition<Descriptor>, context: Context<P>): Awaitable<Data>;
  dispose?(): Awaitable<void>;
}

/** The class that maps one partition in each round. */
export interface MapFunction<Input = unknown, Output = unknown, Data = unknown, P = unknown> {
  /** Depends only on its arguments, treats `input` and `data` as read-only, and may run more than once. */
  map(input: Input, context: MapContext<Data, P>): Awaitable<Output | undefined>;
  /** With `restore`, lets a mapper carry state between rounds. */
  snapshot?(): unknown;
  restore?(value: unknown, context: MapContext<Data, P>): Awaitable<void>;
  dispose?(): Awaitable<void>;
}

/** The class that starts a job, and decides after each round how it goes on. */
export interface UpdateFunction<Input = unknown, Total = unknown, Result = unknown, State = unknown, P = unknown> {
  initialize(context: Context<P>): Awaitable<Step<Input, Result, State>>;
  update(total: Total, context: UpdateContext<Input, State, P>): Awaitable<Step<Input, Result, State>>;
  dispose?(): Awaitable<void>;
}
