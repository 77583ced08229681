import { existsSync } from 'node:fs';
import { encodeValue } from '#engine/codec.js';
import type { Metrics } from '#api/steps.js';
import { fingerprint } from '#engine/fingerprint.js';
import type { Plan } from '#engine/plan.js';
import type { Fault } from '#protocol/faults.js';
import type { RunNumber } from '#protocol/ids.js';
import type { Affinity, TraceSettings } from '#protocol/messages.js';
import { commandLine } from '#store/command-line.js';
import type { RunFolder } from '#store/run-folder.js';
import type { Bundle, RunRecord } from '#store/run-record.js';
import type { CoreConfig, Past } from '../core/types.js';
import type { ResumeOptions } from '../options.js';
import type { Cluster } from '../runtimes/runtime.js';
import { heartbeatTimeoutOf, tickIntervalOf } from './intervals.js';
import type { Lender } from './lender.js';

/** A stored run whose lock is held, ready to be driven. */
export interface LockedRun {
  folder: RunFolder;
  record: Omit<RunRecord, 'format' | 'runId'>;
  bundle: Bundle;
  plan: Plan;
  past: Past;
  resumed: boolean;
  /** The length of the event log's whole lines. */
  logBytes: number;
  /** The last value of each metric in that log. */
  metrics?: Metrics;
  faults: Fault[];
  options: ResumeOptions;
  lender: Lender;
}

/** Coarser with more evaluators, so that the driver's work does not grow with them as fast. */
export function traceSettingsOf(evaluators: number): TraceSettings {
  return {
    intervalMs: Math.min(2000, Math.max(500, 25 * evaluators)),
    // A batch from each must fit in the detail that the trace keeps, or no round would be there in whole.
    batchSpans: Math.min(4096, Math.max(64, Math.floor(48_000 / evaluators))),
    grainMs: Math.max(0.1, evaluators / 200),
  };
}

/** A run may be resumed on a machine that lacks the directory in which it began. */
export function directoryOf({ cwd }: Pick<RunRecord, 'cwd'>): string {
  return existsSync(cwd) ? cwd : process.cwd();
}

/** Undefined if the run shares no data with others. */
export function affinityOf({ record, bundle, plan, lender }: LockedRun): Affinity | undefined {
  const { params, parts, inMemory } = plan;
  if (inMemory || lender.options.once || lender.options.cacheMb === 0) return undefined;
  return {
    loader: fingerprint([bundle.code, record.job, directoryOf(record), parts.length]),
    plan: fingerprint(parts),
    params: Object.entries(Object(params) as object).map(([name, value]) => [name, fingerprint(value)]),
  };
}

/** What the fleet has decided for a run. */
export interface Admission {
  run: RunNumber;
  evaluators: number;
  affinity?: Affinity;
}

/** Fills in every default. */
export function configureCore(
  { folder, record, bundle, plan, past, faults, options, lender }: LockedRun,
  cluster: Cluster,
  { run, evaluators, affinity }: Admission,
): CoreConfig {
  const { parts, seed, inMemory } = plan;
  const maxRetries = options.maxRetries ?? 10;
  return {
    setup: {
      type: 'setup',
      run,
      cwd: directoryOf(record),
      last: lender.options.once,
      hold: affinity && { affinity, limitMb: lender.options.cacheMb },
      job: { code: bundle.code, module: record.module, name: record.job },
      params: encodeValue(plan.params, 'params'),
      seed,
      partitions: parts.length,
      inMemory,
      chunkBytes: options.chunkBytes ?? cluster.chunkBytes,
      sharedMemory: options.sharedMemory ?? true,
      trace: options.trace === false ? undefined : traceSettingsOf(evaluators),
    },
    parts,
    evaluators,
    minEvaluators: options.minEvaluators,
    spares: options.spares ?? Math.min(cluster.spares, maxRetries),
    faults,
    fanOut: options.fanOut,
    balance: options.balance,
    maxRetries,
    retryWindowMs: options.retryWindowMs ?? 3_600_000,
    recoverUpdate: options.recoverUpdate ?? true,
    maxFailedFraction: options.maxFailedFraction,
    heartbeatTimeoutMs: heartbeatTimeoutOf(lender.options),
    launchTimeoutMs: cluster.launchTimeoutMs(evaluators),
    roundTimeoutMs: options.roundTimeoutMs,
    roundLimit: options.roundLimit,
    checkpointIntervalMs: options.checkpointIntervalMs ?? 1000,
    tickMs: tickIntervalOf(lender.options),
    platform: options.allowMixedPlatforms ? undefined : record.platform,
    memoryMb: lender.options.memoryMb,
    logsCommand: commandLine(['logs', folder.runId], folder.home),
    past,
  };
}
