import { isRecord } from '#api/values.js';
import type { PlanOptions } from '#engine/plan.js';
import type { RunEvent } from '#store/events.js';
import { FLAG, TEXTS, isText, whole, withFlags } from './option-rules.js';
import type { Rule } from './option-rules.js';
import { RUNTIME_RULES } from './runtimes/registry.js';
import type { RuntimeOptions } from './runtimes/registry.js';

export { checkOptions } from './option-rules.js';

/** How a run is carried out. None of it changes the result. It is stored, and a resume takes it as its defaults. */
export interface Settings {
  /** Mapper evaluators; the update function has one more. Default: the cores. At most one per partition is used. */
  evaluators?: number;
  /** Starts once this many mapper evaluators are there, and grows onto late ones. Default: all of them. */
  minEvaluators?: number;
  /** Idle evaluators kept warm to take over from a lost one. Default 1. */
  spares?: number;
  /** R retries allow R + 1 attempts. Default 10. */
  maxRetries?: number;
  /** Older recoveries stop counting once the job has passed the round at which they happened. Default one hour. */
  retryWindowMs?: number;
  /** When false, losing the update evaluator fails the job. Default true. */
  recoverUpdate?: boolean;
  /** Fails the job when more than this fraction of its evaluators is lost in one attempt. */
  maxFailedFraction?: number;
  /** How long an evaluator may be silent. A busy one is not silent. Default 10 s. */
  heartbeatTimeoutMs?: number;
  /** How long a round may take; loading a partition may take ten times that. No limit by default. */
  roundTimeoutMs?: number;
  /** Fails the run, resumably, if the job has not finished after this many rounds in all. No limit by default. */
  roundLimit?: number;
  /** The least time between checkpoints. Default 1 s. */
  checkpointIntervalMs?: number;
  /** The most memory that one evaluator may use. */
  memoryMb?: number;
  /** The size of the pieces in which large arrays travel. */
  chunkBytes?: number;
  /** The most children of a node in the broadcast's tree, or in the reduction's. */
  fanOut?: number;
  /** When false, the evaluators of one host use sockets too. Default true. */
  sharedMemory?: boolean;
  /** Whether partitions may move from slow or overloaded evaluators to others. Default: the job's `balance`. */
  balance?: boolean;
  /** Accepts evaluators with another V8 version or architecture, at the price of the same-bits promise. */
  allowMixedPlatforms?: boolean;
  /** Records where the time goes, for the timeline and `imru status`. Default true. */
  trace?: boolean;
}

/** The options of `resume`. */
export interface ResumeOptions extends Settings, RuntimeOptions {
  /** Failures to inject, each as `ACTION:task=T,at=POINT[,call=N][,attempts=A]`. */
  fault?: string | readonly string[];
  /** Added to each evaluator's environment. It is not stored with the run. */
  env?: Record<string, string>;
  /** The run store. Default `$IMRU_HOME`, or `./.imru`. */
  home?: string;
  /** When false, the run's folder is removed once the run has ended. Default true. */
  keep?: boolean;
  /** Cancels the run. */
  signal?: AbortSignal;
  /** It is not awaited. An exception or a rejection from it fails the run. */
  onEvent?: (event: RunEvent) => unknown;
}

/** The options of `run`. */
export interface RunOptions<Params = Record<string, unknown>> extends ResumeOptions, PlanOptions<Params> {
  runId?: string;
  /** If `runId` is stored already, takes that run on or returns its result. It must have the same code and parameters. */
  resume?: boolean;
}

/** What a fleet's processes are started with, so that its runs cannot differ in it. */
export type ProcessSettings = Pick<ResumeOptions, 'env' | 'memoryMb' | 'heartbeatTimeoutMs'>;

/**
 * The options of `openFleet`. Its settings, `home` and `keep` are the defaults of its runs. `evaluators` is how many
 * they share.
 */
export interface FleetOptions extends Settings, RuntimeOptions, Pick<ResumeOptions, 'env' | 'home' | 'keep'> {
  /**
   * The most data that an evaluator keeps for later runs; 0 keeps none. Default: half of `memoryMb`, or else a quarter of
   * the host's memory divided by its cores. With `memoryMb` and no `cacheMb`, a run that must load first cuts other
   * runs' data to an eighth of `memoryMb`, so that it has room.
   */
  cacheMb?: number;
  /** Cancels the opening. */
  signal?: AbortSignal;
  /** Hears what the runtime warns of, such as a host that is left out. Runs under way get it as an event; without this, so does the next. */
  onWarning?: (message: string) => void;
}

const CHECKED_LATER: Rule = ['', () => true];

const SETTING_RULES = withFlags<keyof Settings>({
  evaluators: whole(1, 4096),
  minEvaluators: whole(1, 4096),
  spares: whole(0, 64),
  maxRetries: whole(0),
  retryWindowMs: whole(0),
  recoverUpdate: FLAG,
  maxFailedFraction: ['a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1],
  heartbeatTimeoutMs: whole(50, 86_400_000),
  roundTimeoutMs: whole(1),
  roundLimit: whole(1),
  checkpointIntervalMs: whole(0),
  memoryMb: whole(64),
  chunkBytes: whole(1, 1024 * 1024 * 1024),
  fanOut: whole(1),
  sharedMemory: FLAG,
  balance: FLAG,
  allowMixedPlatforms: FLAG,
  trace: FLAG,
});

export const RESUME_RULES: Record<keyof ResumeOptions, Rule> = {
  ...SETTING_RULES,
  ...RUNTIME_RULES,
  fault: TEXTS,
  env: ['a record of strings', (value) => isRecord(value) && Object.values(value).every(isText)],
  home: ['a path', isText],
  keep: FLAG,
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
  onEvent: ['a function', (value) => typeof value === 'function'],
};

export const RUN_RULES: Record<keyof RunOptions, Rule> = {
  ...RESUME_RULES,
  runId: CHECKED_LATER,
  resume: FLAG,
  params: CHECKED_LATER,
  partitions: CHECKED_LATER,
  seed: CHECKED_LATER,
  data: CHECKED_LATER,
};

export const FLEET_RULES: Record<keyof FleetOptions, Rule> = {
  ...SETTING_RULES,
  ...RUNTIME_RULES,
  env: RESUME_RULES.env,
  home: RESUME_RULES.home,
  keep: FLAG,
  cacheMb: whole(0),
  signal: RESUME_RULES.signal,
  onWarning: RESUME_RULES.onEvent,
};

/** The options that a run on a fleet cannot choose. */
export const PROCESS_OPTIONS = [...Object.keys(RUNTIME_RULES), 'env', 'memoryMb', 'heartbeatTimeoutMs'] as (
  keyof RuntimeOptions | keyof ProcessSettings
)[];

/** The settings among `options` that are given. */
export function settingsOf(options: Settings): Record<string, number | boolean> {
  const given = Object.entries(options).filter(([name, value]) => name in SETTING_RULES && value !== undefined);
  return Object.fromEntries(given) as Record<string, number | boolean>;
}
