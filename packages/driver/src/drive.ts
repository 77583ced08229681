// What a new run and a resumed one have in common.
import { JobFailedError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import { refusal } from '#engine/failure.js';
import { callListener } from '#engine/listener.js';
import { parseFault } from '#protocol/faults.js';
import type { Fault } from '#protocol/faults.js';
import type { UntimedEvent } from '#store/events.js';
import type { RunFolder } from '#store/run-folder.js';
import type { ResumeOptions } from './options.js';
import type { Planning } from './planning.js';
import type { Runtime } from './runtimes/runtime.js';
import { directoryOf } from './shell/configure.js';
import type { LockedRun } from './shell/configure.js';
import { Driver } from './shell/driver.js';
import { Lender } from './shell/lender.js';

/** What the runs of a shared fleet have in common. */
export interface Venue {
  lender: Lender;
  planning: Planning;
}

/** The fleet of a run that was given none. It opens when the run is stored, and closes with it. */
export function lenderForOne(runtime: Runtime, options: ResumeOptions, record: { cwd: string }): Lender {
  return new Lender(runtime, { ...options, once: true, cwd: directoryOf(record) });
}

export function faultsOf({ fault = [] }: ResumeOptions, partitions: number): Fault[] {
  return [fault].flat().map((spec) => parseFault(spec, partitions));
}

export async function driveAndRelease(
  locked: LockedRun,
  release: () => void,
  earlier: UntimedEvent[],
): Promise<Report> {
  let report: Report;
  try {
    report = await new Driver(locked).drive(earlier);
    const { lock } = locked.folder;
    if (report.error && !lock.held && !lock.takenOver) report.error = { ...report.error, folderLost: true };
  } catch (error) {
    throw refusal(locked.folder.runId, error);
  } finally {
    letGo(locked.folder, release, locked.options);
  }
  if (report.status !== 'succeeded') throw new JobFailedError(report as Report<undefined>);
  return report;
}

/** Gives up a run whose lock is held. */
export function letGo(folder: RunFolder, release: () => void, { keep }: ResumeOptions): void {
  try {
    if (keep === false && folder.lock.held) folder.remove();
    release();
  } catch {
    // A folder that cannot be tidied must not cost the caller the run's report. Its lock ends with this process.
  }
}

/** For an event that comes while the run has no driver. A listener's failure would only hide what follows. */
export function tell({ onEvent }: ResumeOptions, event: UntimedEvent): void {
  void callListener(onEvent, { ...event, time: Date.now() }, () => {});
}
