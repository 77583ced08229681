import type { Cells } from '#store/comparison.js';
import { RunFolder } from '#store/run-folder.js';
import { readParamCells } from '#store/run-params.js';
import { readEach } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { partsOf } from '#store/workflow/read.js';
import { judged, readVerdicts } from '#store/workflow/verdicts.js';
import { confine } from './confine.js';
import { stampOf } from './readers.js';
import type { Reader, Readers } from './readers.js';
import { WorkflowReader } from './workflow-reader.js';

type Copied = 'kind' | 'job' | 'parent' | 'createdAt' | 'durationMs' | 'failures' | 'parts';

/** A line of the list. One that is unreadable has only its `problem`. */
export interface Row extends Partial<Pick<RunStatus, Copied>> {
  runId: string;
  status: RunStatus['status'] | 'stopped' | 'unreadable';
  /** Rounds; or the trials or steps that have ended without failing. */
  done?: number;
  /** A run's last metrics, and its parameters. */
  metrics?: Cells;
  params?: Cells;
  problem?: string;
}

export interface RunList {
  home: string;
  runs: Row[];
}

/** The list of a store's runs. */
export class Listing {
  /** The rows of runs that have ended, which hold as long as their records and outcomes have these stamps. */
  private readonly ended = new Map<string, { row: Row; stamp: string }>();
  private readonly params = new WeakMap<Reader, Cells | undefined>();

  constructor(private readonly readers: Readers) {}

  async read(): Promise<RunList> {
    const { home, workflowOf } = this.readers;
    const rows = await readEach(RunFolder.list(home), (folder) =>
      this.rowOf(folder).catch(({ message }: Error): Row => ({
        runId: folder.runId,
        status: 'unreadable',
        problem: message,
      })),
    );
    const listed = new Set(rows.map(({ runId }) => runId));
    this.readers.keepOnly(listed);
    for (const runId of this.ended.keys()) if (!listed.has(runId)) this.ended.delete(runId);
    const verdicts = await readVerdicts(rows, workflowOf);
    return { home, runs: rows.map((row) => judged(row, verdicts.get(row.runId))) };
  }

  private async rowOf(folder: RunFolder): Promise<Row> {
    const stamp = [stampOf(folder, 'run.json'), stampOf(folder, 'outcome.json')].join();
    const earlier = this.ended.get(folder.runId);
    if (earlier?.stamp === stamp) return earlier.row;
    confine(this.readers.home, folder);
    const reader = this.readers.of(folder);
    if (reader instanceof WorkflowReader) {
      const workflow = await reader.read();
      const { kind, tally } = workflow;
      return { ...commonOf(workflow), kind, done: tally.done, parts: partsOf(workflow), failures: tally.failed };
    }
    const { status, live } = await reader.status();
    // A run whose plan is damaged is still listed, and its page says what is wrong.
    const params = this.params.get(reader) ?? (await readParamCells(folder).catch(() => undefined));
    this.params.set(reader, params);
    const { rounds, failures, metrics } = status;
    const row = { ...commonOf(status), done: rounds, failures, metrics, params };
    if (row.status !== 'interrupted' && !live) this.ended.set(folder.runId, { row, stamp });
    return row;
  }
}

function commonOf({ runId, status, job, parent, createdAt, durationMs }: Omit<Row, 'kind'>): Row {
  return { runId, status, job, parent, createdAt, durationMs };
}
