import type { ErrorReport, Report } from '#api/report.js';
import type { Holder } from '../holder.js';

export type Choice = string | number | boolean | null | readonly Choice[] | { readonly [name: string]: Choice };

export interface Range {
  min: number;
  max: number;
  /** Default `linear`. */
  scale?: 'linear' | 'log';
  /** Default `float`. */
  type?: 'float' | 'int';
  /** Limits it to this many evenly spaced points, both ends among them. */
  steps?: number;
}

export type Dimension = Range | { values: readonly Choice[] };

export interface Objective {
  metric: string;
  direction: 'minimize' | 'maximize';
  goal?: number;
}

/** A sweep's definition, less its job, with the defaults filled in. */
export interface Search {
  params: Record<string, unknown>;
  objective: Objective;
  algorithm: 'grid' | 'random' | 'tpe';
  space: Record<string, Dimension>;
  maxTrials: number;
  parallelTrials: number;
  maxFailedTrials?: number;
  earlyStopping?: 'median' | 'halving';
  seed: number;
  partitions?: number;
  runSeed?: number;
}

export type Limits = Pick<Search, 'maxTrials' | 'maxFailedTrials'>;

export interface Trial<Params = Record<string, Choice>> {
  /** From 1, in the order in which trials start. */
  number: number;
  runId: string;
  /** The searched parameters alone. */
  params: Params;
  /** `stopped`: early, and for good. A `cancelled` or `interrupted` one goes on if its sweep does. */
  status: 'running' | 'succeeded' | 'failed' | 'stopped' | 'cancelled' | 'interrupted';
  /** Null unless it succeeded or was stopped. It may be infinite. */
  value: number | null;
  /** The round in which it reported its value. */
  round?: number;
  startedAt: number;
  endedAt?: number;
  error?: string;
  /** Why it was stopped. */
  reason?: string;
}

/** Whether it goes on if its sweep or pipeline does. */
export function isCutOff({ status }: Pick<Trial | Step, 'status'>): boolean {
  return status === 'cancelled' || status === 'interrupted';
}

export interface Step {
  name: string;
  kind: 'command' | 'job' | 'sweep';
  /** The steps that come directly before it, by files or by `needs`. */
  after: string[];
  status: 'pending' | 'running' | 'succeeded' | 'cached' | 'failed' | 'blocked' | 'cancelled' | 'interrupted';
  /** Why it runs, or is blocked. */
  reason?: string;
  /** The run of a job step, or the sweep of a sweep step. */
  runId?: string;
  /** How often it was started, retries included. */
  tries?: number;
  startedAt?: number;
  endedAt?: number;
  error?: string;
  /** The path of its log, once it has started. */
  log?: string;
  /** Of a cached step, that an output is no longer what it wrote. */
  warning?: string;
}

/** Until a step starts, the file of its log is of an earlier time. That is its own only if it is cached. */
export function hasLog({ log, status }: Step): boolean {
  return log !== undefined || status === 'cached';
}

/** Hashes of all that a step depends on. */
export interface Stamp {
  definition: string;
  code?: string;
  /** Of the best parameters that it takes from a sweep. */
  params?: string;
  inputs: Record<string, string>;
}

/** What a pipeline remembers of a step from one manager to the next. */
export interface StepMemory {
  state: 'started' | 'failed' | 'finished' | 'restarted';
  stamp?: Stamp;
  runId?: string;
  /** Whether `runId` can be taken on. */
  resumable?: boolean;
  /** How each output looked when the step started. */
  before?: Record<string, string>;
  /** The process that leads a command's process group. */
  keeper?: Holder;
  /** A finished sweep's best parameters. */
  best?: Record<string, Choice>;
  /** How many files each output had when the step finished. */
  files?: Record<string, number>;
  /** What each output held then, and a mark that spares reading it again while nobody has written to it. */
  written?: Record<string, { hash?: string; mark?: string }>;
}

/** Of trials or steps. */
export interface Tally {
  running: number;
  failed: number;
  done: number;
  /** How many of those that are done were stopped early, if any were. */
  stopped?: number;
  left: number;
}

/** How many trials or steps have ended, and of how many. */
export interface Parts {
  ended: number;
  total: number;
}

/** `space` is to `random` and `tpe` what `grid` is to a grid: every point has been tried. */
export type SweepEnd = 'goal' | 'maxTrials' | 'maxFailedTrials' | 'grid' | 'space';

/** A `trial` or `step` entry holds the whole record, and replaces those before it. */
export type UntimedEntry =
  | { type: 'started'; runId: string; kind: 'sweep' | 'pipeline'; resumed: boolean; limits?: Limits; steps?: Step[] }
  | { type: 'trial'; trial: Trial; tally: Tally }
  | { type: 'step'; step: Step; tally: Tally }
  | { type: 'memory'; steps: Record<string, StepMemory | null> }
  | { type: 'warning'; message: string }
  | { type: 'alive' }
  | { type: 'ended'; status: Report['status']; endedBy?: SweepEnd; error?: ErrorReport };

/** A line of `workflow.jsonl`. */
export type Entry = UntimedEntry & { time: number };

/** `workflow.json`: what was asked for, to be shown. */
export interface Source {
  /** The file as it was read, or the definition as JSON if it was an object. */
  text: string;
  search?: Search;
}
