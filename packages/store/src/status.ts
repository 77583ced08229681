import { setTimeout } from 'node:timers/promises';
import type { Counts, ErrorReport, Report } from '#api/report.js';
import { noCounts } from '#engine/failure.js';
import { checkpointRounds } from './checkpoints.js';
import { readHistory } from './event-log.js';
import type { History } from './event-log.js';
import { unreadable } from './files.js';
import type { RunFolder } from './run-folder.js';
import { readWorkflow } from './workflow/read.js';
import type { Tally } from './workflow/records.js';

export interface RunStatus {
  runId: string;
  /** Absent for a plain run. A sweep or a pipeline has a `tally` in place of partitions, rounds and counts. */
  kind?: 'sweep' | 'pipeline';
  tally?: Tally;
  /** The sweep or the pipeline that it belongs to. */
  parent?: string;
  job: string;
  /** `interrupted`: its driver died before it ended. */
  status: Report['status'] | 'running' | 'interrupted';
  createdAt: number;
  /** From its creation to its last event. */
  durationMs: number;
  partitions: number;
  rounds: number;
  checkpointRound?: number;
  metrics?: History['metrics'];
  counts: Counts;
  resultHash?: string;
  error?: ErrorReport;
}

export function readStatus(folder: RunFolder): Promise<RunStatus> {
  return gatherStatus(folder).catch((error: unknown) => {
    throw unreadable(folder.path, error);
  });
}

async function gatherStatus(folder: RunFolder): Promise<RunStatus> {
  const { kind, parent, job, createdAt, partitions } = folder.readRecord();
  if (kind) {
    const { runId, status, createdAt, durationMs, tally, error } = (await readWorkflow(folder))!;
    const unused = { partitions, rounds: 0, counts: noCounts() };
    return { runId, kind, parent, job, status, createdAt, durationMs, tally, error, ...unused };
  }
  // In this order, a run that ends meanwhile is never taken for an interrupted one.
  const live = folder.hasDriver;
  const outcome = folder.readOutcome();
  const { round, counts, metrics, time = createdAt } = await readHistory(folder.file('events.jsonl'));
  return {
    runId: folder.runId,
    parent,
    job,
    status: live ? 'running' : 'interrupted',
    createdAt,
    durationMs: time - createdAt,
    partitions,
    rounds: Math.max(0, round),
    checkpointRound: checkpointRounds(folder.file('checkpoints'))[0],
    metrics,
    counts,
    // A live driver may be a resume that has yet to clear the last one's failure.
    ...((!live || outcome?.status === 'succeeded') && outcome),
  };
}

const POLL_MS = 50;

/** Asks a run's driver to cancel it, and says whether the driver was gone within `limitMs`. */
export async function cancelRun(folder: RunFolder, limitMs: number): Promise<boolean> {
  for (let waitedMs = 0; folder.hasDriver; waitedMs += POLL_MS) {
    if (waitedMs >= limitMs) return false;
    // Asked again each time, since a resume that is just starting clears the request.
    folder.requestCancel();
    await setTimeout(POLL_MS);
  }
  return true;
}
