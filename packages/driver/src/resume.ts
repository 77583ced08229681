import { hostname } from 'node:os';
import { CodedError, badOption } from '#api/errors.js';
import type { Report } from '#api/report.js';
import { refusal } from '#engine/failure.js';
import { currentPlatform } from '#protocol/launch.js';
import { loadCheckpoint } from '#store/checkpoints.js';
import { toMetrics } from '#store/event-log.js';
import type { UntimedEvent } from '#store/events.js';
import { storeFailed, unreadable } from '#store/files.js';
import { readHistory } from '#store/history.js';
import { RunFolder } from '#store/run-folder.js';
import type { Waiting } from '#store/run-lock.js';
import { homeOf } from '#store/run-names.js';
import type { RunRecord } from '#store/run-record.js';
import { otherPlatform } from './core/verdicts.js';
import { RESUME_RULES, checkOptions, settingsOf } from './options.js';
import type { ResumeOptions, Settings } from './options.js';
import { driveAndRelease, faultsOf, lenderForOne, letGo, tell } from './drive.js';
import type { Venue } from './drive.js';
import { selectRuntime } from './runtimes/select.js';
import type { LockedRun } from './shell/configure.js';

/**
 * Takes a stored run on from its last checkpoint, with its stored code and a fresh allowance of retries. For a run that
 * has succeeded, it returns the stored report. Otherwise it behaves as `run` does.
 */
export function resume<Result = unknown>(runId: string, options: ResumeOptions = {}): Promise<Report<Result>> {
  return resumeOn(runId, options) as Promise<Report<Result>>;
}

/** `out` replaces the stored place of the model, if the run has yet to succeed. */
export async function resumeOn(
  runId: string,
  options: ResumeOptions,
  { venue, out }: { venue?: Venue; out?: string } = {},
): Promise<Report> {
  const warnings: UntimedEvent[] = [];
  let release: (() => void) | undefined;
  let locked: LockedRun;
  try {
    checkOptions(options, RESUME_RULES);
    const folder = new RunFolder(homeOf(options.home), runId);
    const stored = await readSuccess(folder);
    // A success never changes, so reading one needs no lock, and works on a full or read-only disk.
    if (stored && options.keep !== false) return stored;
    release = await lock(folder, {
      signal: options.signal,
      onWarning: (message) => tell(options, { type: 'warning', message }),
    });
    // The driver before may have finished meanwhile.
    const report = stored ?? (await readSuccess(folder));
    if (report) {
      letGo(folder, release, options);
      return report;
    }
    if (out !== undefined) folder.amend({ out });
    locked = await readBack(folder, options, venue, (message) => warnings.push({ type: 'warning', message })).catch(
      (error: unknown) => Promise.reject(unreadable(folder.path, error)),
    );
  } catch (error) {
    release?.();
    throw refusal(runId, error);
  }
  return driveAndRelease(locked, release, warnings);
}

async function readSuccess(folder: RunFolder): Promise<Report | undefined> {
  try {
    // Refuses a run that is missing, or of another format.
    const { kind } = folder.readRecord();
    if (kind) throw badOption(`${folder.runId} is a ${kind}; take it on with resume() from imru/workflow`);
    const outcome = folder.readOutcome();
    if (outcome?.status !== 'succeeded') return undefined;
    const metrics = toMetrics(outcome.metrics ?? (await readHistory(folder.file('events.jsonl'))).metrics);
    return { ...outcome, metrics, result: await folder.readResult() };
  } catch (error) {
    throw unreadable(folder.path, error);
  }
}

export async function lock(folder: RunFolder, waiting?: Waiting): Promise<() => void> {
  try {
    await folder.lock.awaitIdle(waiting);
    return folder.lock.take();
  } catch (error) {
    folder.assertExists();
    throw storeFailed(folder.path, error);
  }
}

export function withStoredSettings<Options extends Settings>(
  record: RunRecord,
  runtime: string,
  given: Options,
): Options {
  // A cluster's count of evaluators would swamp a laptop.
  const { evaluators, minEvaluators, ...portable } = record.settings;
  const stored = runtime === (record.runtime ?? 'local') ? record.settings : portable;
  return { ...given, ...stored, ...settingsOf(given) };
}

async function readBack(
  folder: RunFolder,
  given: ResumeOptions,
  venue: Venue | undefined,
  warn: (message: string) => void,
): Promise<LockedRun> {
  const record = folder.readRecord();
  const runtime = venue?.lender.runtime ?? selectRuntime(given);
  const options = withStoredSettings(record, runtime.name, given);
  const platform = currentPlatform();
  if (runtime.name === 'local' && platform !== record.platform && !options.allowMixedPlatforms) {
    const { code, message } = otherPlatform({ host: hostname(), platform }, record.platform);
    throw new CodedError(code, message);
  }
  const faults = faultsOf(options, record.partitions);
  const plan = await folder.readPlan();
  const { round, counts, metrics, bytes } = await readHistory(folder.file('events.jsonl'));
  const checkpoint = await loadCheckpoint(folder.file('checkpoints'), warn);
  const past = { counts, loggedRound: round, fingerprints: folder.readFingerprints(), checkpoint };
  const bundle = folder.readBundle();
  const lender = venue?.lender ?? lenderForOne(runtime, options, record);
  folder.reopen();
  record.resumes = [
    ...(record.resumes ?? []),
    { at: Date.now(), runtime: runtime.name, settings: settingsOf(options) },
  ];
  folder.amend({ resumes: record.resumes });
  const logged = { logBytes: bytes, metrics: toMetrics(metrics) };
  return { folder, record, bundle, plan, past, resumed: true, ...logged, faults, options, lender };
}
