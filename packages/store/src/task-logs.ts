import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskId } from '#api/report.js';
import { logFileOf } from './event-log.js';
import type { RunEvent } from './events.js';
import { ifPresent } from './files.js';
import { parseRecord } from './json.js';
import { readLines } from './lines.js';
import type { RunFolder } from './run-folder.js';

/** How much is read ahead, of all the files together. */
const READ_AHEAD_BYTES = 2 * 1024 * 1024;
const LEAST_BLOCK_BYTES = 4096;

/** One file, with the events that have been read from it and not yet handed on. No file stays open: there may be thousands. */
interface Source {
  readonly path: string;
  offset: number;
  /** Its size when the read began. A busy run would otherwise keep the read from ending. */
  end: number;
  events: RunEvent[];
}

/** Reads what tasks logged and printed, with the run's failures and warnings. Each read gives only what is new. */
export class TaskLogs {
  private readonly sources = new Map<string, Source>();

  constructor(
    private readonly folder: RunFolder,
    private readonly task?: TaskId,
  ) {}

  /** In order of time. */
  async *read(): AsyncGenerator<RunEvent> {
    const { folder, task } = this;
    const names = task === undefined ? (ifPresent(() => readdirSync(folder.file('logs'))) ?? []) : [logFileOf(task)];
    let sources = [...names.map((name) => join(folder.file('logs'), name)), folder.file('events.jsonl')].map((path) => {
      const source = this.sources.get(path) ?? { path, offset: 0, end: 0, events: [] };
      this.sources.set(path, source);
      return Object.assign(source, { end: ifPresent(() => statSync(path).size) ?? 0 });
    });
    while (sources.length > 0) {
      const blockBytes = Math.max(LEAST_BLOCK_BYTES, READ_AHEAD_BYTES / sources.length);
      // Up to this time, no file has an event that is still unread.
      let horizon = Infinity;
      for (const source of sources) {
        if (source.events.length === 0) await this.fill(source, blockBytes);
        if (source.offset < source.end) horizon = Math.min(horizon, source.events.at(-1)?.time ?? Infinity);
      }
      yield* sources.flatMap((source) => takeThrough(source, horizon)).sort((a, b) => a.time - b.time);
      sources = sources.filter(({ events, offset, end }) => events.length > 0 || offset < end);
    }
  }

  private async fill(source: Source, blockBytes: number): Promise<void> {
    let bytes = 0;
    for await (const { value: text, end } of readLines(source.path, source.offset)) {
      source.offset = end;
      // A round's result may be long.
      const event = text.startsWith('{"type":"round"') ? undefined : parseRecord<RunEvent>(text);
      if (event && this.isRelevant(event)) {
        source.events.push(event);
        bytes += text.length;
      }
      if (bytes >= blockBytes || end >= source.end) return;
    }
    source.end = source.offset;
  }

  private isRelevant(event: RunEvent): boolean {
    const { task } = this;
    if (event.type === 'failure') return task === undefined || event.task === task;
    return event.type === 'log' || (event.type === 'warning' && task === undefined);
  }
}

/** It looks from the end, since a clock that was set back can leave a file's times out of order. */
function takeThrough(source: Source, horizon: number): RunEvent[] {
  return source.events.splice(0, source.events.findLastIndex(({ time }) => !(time > horizon)) + 1);
}
