import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskId } from '#api/report.js';
import { logFileOf } from './event-log.js';
import type { RunEvent } from './events.js';
import { ifPresent } from './files.js';
import { readJsonLines } from './lines.js';
import type { RunFolder } from './run-folder.js';

/** Reads what tasks logged and printed, with the run's failures and warnings. Each read returns only what is new. */
export class TaskLogs {
  private readonly offsets = new Map<string, number>();

  constructor(
    private readonly folder: RunFolder,
    private readonly task?: TaskId,
  ) {}

  /** In order of time. */
  async read(): Promise<RunEvent[]> {
    const { folder, task } = this;
    const names = task === undefined ? (ifPresent(() => readdirSync(folder.file('logs'))) ?? []) : [logFileOf(task)];
    const events: RunEvent[] = [];
    for (const path of [...names.map((name) => join(folder.file('logs'), name)), folder.file('events.jsonl')]) {
      for await (const { value: event, end } of readJsonLines<RunEvent>(path, this.offsets.get(path))) {
        this.offsets.set(path, end);
        const relevant = event.type === 'failure' ? task === undefined || event.task === task : event.type === 'log';
        if (relevant || (event.type === 'warning' && task === undefined)) events.push(event);
      }
    }
    return events.sort((a, b) => a.time - b.time);
  }
}
