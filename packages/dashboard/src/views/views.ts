import { CodedError } from '#api/errors.js';
import { badOption } from '#engine/plan.js';
import { unreadable } from '#store/files.js';
import { RunFolder } from '#store/run-folder.js';
import { cancelRun } from '#store/status.js';
import { readLimit, readTimeline } from '../timeline/view.js';
import { readConfiguration } from './configuration.js';
import { confine } from './confine.js';
import { listLogs, readLog } from './logs.js';
import { RunReader } from './run-reader.js';
import type { Summary } from './tally.js';

export interface Unreadable {
  kind: 'unreadable';
  runId: string;
  problem: string;
}

export interface RunList {
  home: string;
  runs: (Summary | Unreadable)[];
}

type Query = Record<string, string>;

const CANCEL_LIMIT_MS = 30_000;
const MAX_DIGESTS = 16;

/** Everything that the page can ask of a store. */
export class Views {
  private readonly readers = new Map<string, RunReader>();
  /** The readers that hold a digest, the one longest unused first. */
  private readonly opened = new Set<RunReader>();

  constructor(private readonly home: string) {}

  async list(): Promise<RunList> {
    const runs: RunList['runs'] = [];
    for (const { runId } of RunFolder.list(this.home)) {
      try {
        const { error: _error, ...summary } = await this.readerOf(this.open(runId)).summary();
        runs.push(summary);
      } catch (error) {
        runs.push({ kind: 'unreadable', runId, problem: (error as Error).message });
      }
    }
    return { home: this.home, runs };
  }

  async read(runId: string, view: string, query: Query = {}): Promise<object> {
    const folder = this.open(runId);
    try {
      return await this.build(folder, view, query);
    } catch (error) {
      throw unreadable(folder.path, error);
    }
  }

  async cancel(runId: string): Promise<void> {
    if (await cancelRun(this.open(runId), CANCEL_LIMIT_MS)) return;
    throw new CodedError('RUN_LOCKED', `the driver of ${runId} does not answer; it will cancel the run when it wakes`);
  }

  async remove(runId: string): Promise<void> {
    this.open(runId).removeIdle();
    this.readers.delete(runId);
  }

  private async build(folder: RunFolder, view: string, query: Query): Promise<object> {
    switch (view) {
      case 'overview':
        return this.digesting(this.readerOf(folder)).view();
      case 'limit':
        return { sentence: await readLimit(folder) };
      case 'timeline':
        return readTimeline(folder, query);
      case 'configuration':
        return readConfiguration(folder);
      case 'logs':
        return listLogs(folder.file('logs'));
      case 'log': {
        const range = { before: toBytes(query.before), after: toBytes(query.after) };
        return readLog(folder.file('logs'), query.name ?? '', range);
      }
      default:
        throw badOption(`a run has no view named ${JSON.stringify(view)}`);
    }
  }

  private open(runId: string): RunFolder {
    const folder = new RunFolder(this.home, runId);
    confine(this.home, folder);
    folder.assertExists();
    return folder;
  }

  private readerOf(folder: RunFolder): RunReader {
    if (!this.readers.has(folder.runId)) this.readers.set(folder.runId, new RunReader(folder));
    return this.readers.get(folder.runId)!;
  }

  private digesting(reader: RunReader): RunReader {
    this.opened.delete(reader);
    this.opened.add(reader);
    for (const oldest of [...this.opened].slice(0, -MAX_DIGESTS)) {
      oldest.dropDigest();
      this.opened.delete(oldest);
    }
    return reader;
  }
}

function toBytes(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw badOption(`${JSON.stringify(text)} is not a place in a log`);
  return Number(text);
}
