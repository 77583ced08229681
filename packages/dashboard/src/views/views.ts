import { statSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError, badOption } from '#api/errors.js';
import type { Cells } from '#store/comparison.js';
import { unreadable } from '#store/files.js';
import { descendantsOf, removeRuns } from '#store/remove.js';
import { RunFolder } from '#store/run-folder.js';
import { readParamCells } from '#store/run-params.js';
import { cancelRun, readEach } from '#store/status.js';
import type { RunStatus } from '#store/status.js';
import { readMembership } from '#store/workflow/membership.js';
import type { Membership } from '#store/workflow/membership.js';
import type { StoredPipeline, StoredSweep } from '#store/workflow/read.js';
import { overrules } from '#store/workflow/records.js';
import { trialsCsv } from '#store/workflow/trials-csv.js';
import { MAX_COMPARED } from '../limits.js';
import { readLimit, readTimeline } from '../timeline/view.js';
import { readCandidate } from './comparison.js';
import type { Comparison } from './comparison.js';
import { readConfiguration } from './configuration.js';
import { confine } from './confine.js';
import { listLogs, readLog } from './logs.js';
import { withoutColors } from './plain-text.js';
import { readResult } from './result.js';
import { RunReader } from './run-reader.js';
import type { RunView } from './run-reader.js';
import { WorkflowReader } from './workflow-reader.js';
import type { SweepView } from './workflow-reader.js';

/** A line of the list. One that is unreadable has only its `problem`. */
export interface Row extends Partial<Pick<RunStatus, 'job' | 'parent' | 'createdAt' | 'durationMs' | 'failures'>> {
  runId: string;
  status: RunStatus['status'] | 'stopped' | 'unreadable';
  kind?: 'sweep' | 'pipeline';
  /** Rounds, trials or steps. */
  done?: number;
  /** The trials that have started, or all steps. */
  parts?: number;
  /** A run's last metrics, and its parameters. */
  metrics?: Cells;
  params?: Cells;
  problem?: string;
}

export interface RunList {
  home: string;
  runs: Row[];
}

export type Overview = (RunView | SweepView | StoredPipeline) & { membership?: Membership };

type Query = Record<string, string>;

/** What is kept of one folder between requests. */
interface Known {
  /** Of `run.json`. An id may be given to another run once its own is deleted. */
  stamp: string;
  reader: RunReader | WorkflowReader;
  params?: Cells;
  /** The row of a run that has ended, which holds as long as its outcome has this stamp. */
  ended?: { row: Row; stamp: string };
}

const CANCEL_LIMIT_MS = 30_000;

/** Everything that the page can ask of a store. */
export class Views {
  private readonly known = new Map<string, Known>();
  /** The readers that hold a digest, the one longest unused first. */
  private readonly opened = new Set<RunReader>();

  constructor(private readonly home: string) {}

  async list(): Promise<RunList> {
    const runs = await readEach(RunFolder.list(this.home), (folder) =>
      this.rowOf(folder).catch(({ message }: Error): Row => ({
        runId: folder.runId,
        status: 'unreadable',
        problem: message,
      })),
    );
    const listed = new Set(runs.map(({ runId }) => runId));
    for (const runId of this.known.keys()) if (!listed.has(runId)) this.known.delete(runId);
    return { home: this.home, runs: await this.withVerdicts(runs) };
  }

  async read(runId: string, view: string, query: Query = {}): Promise<object> {
    const folder = this.open(runId);
    try {
      return await this.build(folder, view, query);
    } catch (error) {
      throw unreadable(folder.path, error);
    }
  }

  async compare(runIds: string[]): Promise<Comparison> {
    if (runIds.length > MAX_COMPARED) throw badOption(`${MAX_COMPARED} runs at most can be compared`);
    const comparison: Comparison = { runs: [], problems: [] };
    for (const runId of new Set(runIds)) {
      try {
        const folder = this.open(runId);
        const { reader } = this.follow(folder);
        if (!(reader instanceof RunReader)) throw badOption('only runs can be compared, such as its trials or steps');
        comparison.runs.push(await readCandidate(folder, this.digesting(reader)));
      } catch (error) {
        comparison.problems.push(`${runId} is left out: ${(error as Error).message}`);
      }
    }
    return { ...comparison, runs: await this.withVerdicts(comparison.runs) };
  }

  async cancel(runId: string): Promise<void> {
    if (await cancelRun(this.open(runId), CANCEL_LIMIT_MS)) return;
    throw new CodedError('RUN_LOCKED', `the driver of ${runId} does not answer; it will cancel the run when it wakes`);
  }

  async remove(runId: string): Promise<void> {
    const folder = this.open(runId);
    for (const descendant of descendantsOf([folder])) confine(this.home, descendant);
    await removeRuns([folder]);
  }

  /** Gives each trial the status that its sweep gives it. */
  private async withVerdicts<T extends Pick<Row, 'runId' | 'parent' | 'status'>>(rows: T[]): Promise<T[]> {
    const verdicts = new Map<string, 'stopped' | 'failed'>();
    for (const parent of new Set(rows.flatMap((row) => row.parent ?? []))) {
      const sweep = await this.workflowOf(parent).catch(() => undefined);
      for (const trial of sweep?.kind === 'sweep' ? Object.values(sweep.trials) : []) {
        if (overrules(trial.status)) verdicts.set(trial.runId, trial.status);
      }
    }
    return rows.map((row) => ({ ...row, status: verdicts.get(row.runId) ?? row.status }));
  }

  private async rowOf(folder: RunFolder): Promise<Row> {
    const earlier = this.known.get(folder.runId);
    const stamp = stampOf(folder, 'outcome.json');
    if (earlier?.ended?.stamp === stamp && earlier.stamp === stampOf(folder)) return earlier.ended.row;
    confine(this.home, folder);
    const known = this.follow(folder);
    if (known.reader instanceof WorkflowReader) {
      const workflow = await known.reader.read();
      const { kind, tally } = workflow;
      const parts = (workflow.kind === 'sweep' ? workflow.trials : workflow.steps).length;
      return { ...rowOf(workflow), kind, done: tally.done, parts, failures: tally.failed };
    }
    const { status, live } = await known.reader.status();
    // A run whose plan is damaged is still listed, and its page says what is wrong.
    const params = (known.params ??= await readParamCells(folder).catch(() => undefined));
    const row = { ...rowOf(status), done: status.rounds, failures: status.failures, metrics: status.metrics, params };
    if (row.status !== 'interrupted' && !live) known.ended = { row, stamp };
    return row;
  }

  private async build(folder: RunFolder, view: string, query: Query): Promise<object> {
    const { reader } = this.follow(folder);
    if (view === 'overview') {
      const own = await (reader instanceof RunReader ? this.digesting(reader) : reader).view();
      return withoutColors({ ...own, membership: await readMembership(folder, ({ runId }) => this.workflowOf(runId)) });
    }
    if (view === 'logs') return listLogs(folder.file('logs'));
    if (view === 'log') {
      const range = { before: toBytes(query.before), after: toBytes(query.after), from: toBytes(query.from) };
      return readLog(folder.file('logs'), query.name ?? '', range);
    }
    if (reader instanceof RunReader) {
      if (view === 'result') return readResult(folder, (await reader.status()).status);
      if (view === 'limit') return { sentence: await readLimit(folder) };
      if (view === 'timeline') return readTimeline(folder);
      if (view === 'configuration') return readConfiguration(folder, (await this.digesting(reader).digest()).digest);
    } else {
      const workflow = await reader.read();
      if (view === 'csv' && workflow.kind === 'sweep') return { csv: trialsCsv(workflow) };
    }
    throw badOption(`${folder.runId} has no view named ${JSON.stringify(view)}`);
  }

  private async workflowOf(runId: string): Promise<StoredSweep | StoredPipeline | undefined> {
    const { reader } = this.follow(this.open(runId));
    return reader instanceof WorkflowReader ? reader.read() : undefined;
  }

  private open(runId: string): RunFolder {
    const folder = new RunFolder(this.home, runId);
    confine(this.home, folder);
    folder.assertExists();
    return folder;
  }

  private follow(folder: RunFolder): Known {
    const stamp = stampOf(folder);
    let known = this.known.get(folder.runId);
    if (known?.stamp !== stamp) {
      known = { stamp, reader: folder.readRecord().kind ? new WorkflowReader(folder) : new RunReader(folder) };
      this.known.set(folder.runId, known);
    }
    return known;
  }

  private digesting(reader: RunReader): RunReader {
    this.opened.delete(reader);
    this.opened.add(reader);
    for (const oldest of [...this.opened].slice(0, -MAX_COMPARED)) {
      oldest.dropDigest();
      this.opened.delete(oldest);
    }
    return reader;
  }
}

function stampOf(folder: RunFolder, name = 'run.json'): string {
  const { ino, ctimeMs } = statSync(join(folder.path, name), { throwIfNoEntry: false }) ?? {};
  return `${ino} ${ctimeMs}`;
}

function rowOf({ runId, status, job, parent, createdAt, durationMs }: Omit<Row, 'kind'>): Row {
  return { runId, status, job, parent, createdAt, durationMs };
}

function toBytes(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw badOption(`${JSON.stringify(text)} is not a place in a log`);
  return Number(text);
}
