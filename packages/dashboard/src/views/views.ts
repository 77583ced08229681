import { CodedError, badOption } from '#api/errors.js';
import { unreadable } from '#store/files.js';
import { descendantsOf, removeRuns } from '#store/remove.js';
import type { RunFolder } from '#store/run-folder.js';
import { cancelRun } from '#store/status.js';
import { readMembership } from '#store/workflow/membership.js';
import type { Membership } from '#store/workflow/membership.js';
import type { StoredPipeline } from '#store/workflow/read.js';
import { trialsCsv } from '#store/workflow/trials-csv.js';
import { judged, readVerdicts } from '#store/workflow/verdicts.js';
import { MAX_COMPARED } from '../limits.js';
import { readLimit, readTimeline } from '../timeline/view.js';
import { readCandidate } from './comparison.js';
import type { Comparison } from './comparison.js';
import { readConfiguration } from './configuration.js';
import { confine } from './confine.js';
import { Listing } from './listing.js';
import type { RunList } from './listing.js';
import { listLogs, readLog } from './logs.js';
import { withoutColors } from './plain-text.js';
import { Readers } from './readers.js';
import { readResult } from './result.js';
import { RunReader } from './run-reader.js';
import type { RunView } from './run-reader.js';
import type { SweepView } from './workflow-reader.js';

export type Overview = (RunView | SweepView | StoredPipeline) & { membership?: Membership };

type Query = Record<string, string>;

const CANCEL_LIMIT_MS = 30_000;

/** Everything that the page can ask of a store. */
export class Views {
  private readonly readers: Readers;
  private readonly listing: Listing;

  constructor(private readonly home: string) {
    this.readers = new Readers(home);
    this.listing = new Listing(this.readers);
  }

  list(): Promise<RunList> {
    return this.listing.read();
  }

  async read(runId: string, view: string, query: Query = {}): Promise<object> {
    const folder = this.readers.open(runId);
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
        const folder = this.readers.open(runId);
        const reader = this.readers.of(folder);
        if (!(reader instanceof RunReader)) throw badOption('only runs can be compared, such as its trials or steps');
        comparison.runs.push(await readCandidate(folder, this.readers.digesting(reader)));
      } catch (error) {
        comparison.problems.push(`${runId} is left out: ${(error as Error).message}`);
      }
    }
    const verdicts = await readVerdicts(comparison.runs, this.readers.workflowOf);
    return { ...comparison, runs: comparison.runs.map((run) => judged(run, verdicts.get(run.runId))) };
  }

  async cancel(runId: string): Promise<void> {
    if (await cancelRun(this.readers.open(runId), CANCEL_LIMIT_MS)) return;
    throw new CodedError('RUN_LOCKED', `the driver of ${runId} does not answer; it will cancel the run when it wakes`);
  }

  async remove(runId: string): Promise<void> {
    const folder = this.readers.open(runId);
    for (const descendant of descendantsOf([folder])) confine(this.home, descendant);
    await removeRuns([folder]);
  }

  private async build(folder: RunFolder, view: string, query: Query): Promise<object> {
    const reader = this.readers.of(folder);
    if (view === 'overview') {
      const own = await (reader instanceof RunReader ? this.readers.digesting(reader) : reader).view();
      const membership = await readMembership(folder, ({ runId }) => this.readers.workflowOf(runId));
      return withoutColors({ ...own, membership });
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
      if (view === 'configuration')
        return readConfiguration(folder, (await this.readers.digesting(reader).digest()).digest);
    } else {
      const workflow = await reader.read();
      if (view === 'csv' && workflow.kind === 'sweep') return { csv: trialsCsv(workflow) };
    }
    throw badOption(`${folder.runId} has no view named ${JSON.stringify(view)}`);
  }
}

function toBytes(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw badOption(`${JSON.stringify(text)} is not a place in a log`);
  return Number(text);
}
