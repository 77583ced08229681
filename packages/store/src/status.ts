import { setTimeout } from 'node:timers/promises';
import type { Counts, ErrorReport, Report } from '#api/report.js';
import { noCounts } from '#engine/failure.js';
import { checkpointRounds } from './checkpoints.js';
import type { StoredMetrics } from './event-log.js';
import { EventTail } from './event-tail.js';
import { damaged, unreadable } from './files.js';
import { History } from './history.js';
import type { RunFolder } from './run-folder.js';
import type { Outcome, RunRecord } from './run-record.js';
import { partsOf, readWorkflow } from './workflow/read.js';
import type { Parts, Tally } from './workflow/records.js';

export interface RunStatus {
  runId: string;
  /** Absent for a plain run. A sweep or a pipeline has a `tally` in place of partitions, rounds and counts. */
  kind?: 'sweep' | 'pipeline';
  tally?: Tally;
  parts?: Parts;
  /** The sweep or the pipeline that it belongs to. */
  parent?: string;
  job: string;
  /** `interrupted`: its driver died before it ended. */
  status: Report['status'] | 'running' | 'interrupted';
  createdAt: number;
  /** The time for which it has had a driver, so the pause before a resume is left out. */
  durationMs: number;
  partitions: number;
  rounds: number;
  checkpointRound?: number;
  metrics?: StoredMetrics;
  counts: Counts;
  /** Of tasks, evaluators and drivers; or of trials or steps. */
  failures: number;
  resultHash?: string;
  error?: ErrorReport;
}

export function readStatus(folder: RunFolder): Promise<RunStatus> {
  return gatherStatus(folder).catch((error: unknown) => {
    throw unreadable(folder.path, error);
  });
}

async function gatherStatus(folder: RunFolder): Promise<RunStatus> {
  const { kind, parent, job, partitions } = folder.readRecord();
  if (!kind) return (await StatusReader.brief(folder).read()).status;
  const workflow = (await readWorkflow(folder))!;
  const { runId, status, createdAt, durationMs, tally, error } = workflow;
  const progress = { tally, parts: partsOf(workflow), failures: tally.failed };
  const unused = { partitions, rounds: 0, counts: noCounts() };
  return { runId, kind, parent, job, status, createdAt, durationMs, ...progress, error, ...unused };
}

/** Enough for the events up to the first attempt of some fifty evaluators, and for the last event. */
const [HEAD_BYTES, END_BYTES] = [8192, 512];
/** Reading one run is mostly waiting, and each holds a file open. */
const RUNS_AT_ONCE = 32;

/** Reads something of each of a store's runs, several at a time. */
export async function readEach<T>(folders: RunFolder[], read: (folder: RunFolder) => Promise<T>): Promise<T[]> {
  const all: T[] = [];
  for (let i = 0; i < folders.length; i += RUNS_AT_ONCE) {
    all.push(...(await Promise.all(folders.slice(i, i + RUNS_AT_ONCE).map(read))));
  }
  return all;
}

/** Follows one plain run. Each read takes in only the events that are new. */
export class StatusReader<Kept extends History = History> {
  readonly history: Kept;
  private readonly record: RunRecord;
  private readonly tail: EventTail;
  private maySkip = false;

  /** `Fold` may keep more of the events than the status needs. */
  constructor(
    private readonly folder: RunFolder,
    Fold: new (record: RunRecord) => Kept,
  ) {
    const record = (this.record = folder.readRecord());
    if (typeof record.job !== 'string' || typeof record.createdAt !== 'number') throw damaged(folder.file('run.json'));
    this.history = new Fold(record);
    this.tail = new EventTail(folder.file('events.jsonl'), (event) => this.history.add(event));
  }

  /** One for the status alone, which may skip events that add nothing to it. */
  static brief(folder: RunFolder): StatusReader {
    return Object.assign(new StatusReader(folder, History), { maySkip: true });
  }

  /** `live`: it has a driver, which may be tidying up after a success. */
  async read(): Promise<{ status: RunStatus; live: boolean }> {
    const { folder, history } = this;
    // In this order, a run that ends meanwhile is never taken for an interrupted one.
    const live = folder.hasDriver;
    const outcome = folder.readOutcome();
    if (this.maySkip && !live && isUneventful(outcome)) await this.skipRounds();
    await this.tail.read();
    const { parent, job, createdAt, partitions } = this.record;
    const { round, metrics, counts, failures } = history;
    const { runId } = folder;
    const status: RunStatus = {
      runId,
      parent,
      job,
      status: live ? 'running' : 'interrupted',
      createdAt,
      durationMs: live ? history.durationAt(Date.now()) : history.durationMs,
      partitions,
      rounds: Math.max(0, round),
      checkpointRound: checkpointRounds(folder.file('checkpoints'))[0],
      metrics,
      counts,
      failures,
      // A live driver may be a resume that has yet to clear the last one's failure.
      ...((!live || outcome?.status === 'succeeded') && { ...outcome, runId }),
    };
    return { status, live };
  }

  /** From the start of its one attempt to its end, such a run's log has nothing that its outcome lacks. */
  private async skipRounds(): Promise<void> {
    const { tail, history } = this;
    await tail.read(HEAD_BYTES);
    const from = tail.size - END_BYTES;
    if (history.counts.attempts !== 1 || from <= tail.offset) return;
    // A driver that died while it tidied up has left no last event that short.
    let hasEnded = false;
    const end = new EventTail(this.folder.file('events.jsonl'), ({ type }) => (hasEnded = type === 'ended'));
    await Object.assign(end, { offset: from }).read();
    if (hasEnded) tail.offset = Math.max(tail.offset, from);
  }
}

function isUneventful(outcome: Outcome | undefined): boolean {
  const { attempts, failedTasks, failedEvaluators } = outcome?.counts ?? {};
  return outcome?.status === 'succeeded' && !!outcome.metrics && attempts === 1 && !failedTasks && !failedEvaluators;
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
