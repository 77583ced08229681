import { appendFileSync, closeSync, fdatasync, ftruncateSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TaskId } from '#api/report.js';
import type { Metrics } from '#api/steps.js';
import type { RunEvent } from './events.js';
import { jsonPieces } from './json-pieces.js';
import { fitsInJson } from './json-size.js';
import { toJson } from './json.js';
import { endsMidLine } from './lines.js';

/** JSON holds NaN and the infinities as text. */
export type StoredMetrics = Record<string, number | string>;

export function toMetrics(stored: StoredMetrics = {}): Metrics {
  return Object.fromEntries(Object.entries(stored).map(([name, value]) => [name, Number(value)]));
}

export function logFileOf(task: TaskId | undefined): string {
  if (typeof task === 'number') return `partition-${task}.jsonl`;
  return task === 'update' ? 'update.jsonl' : 'job.jsonl';
}

/** A round with none of the job's values in it. Thousands may come each second, and they need no measuring or converting. */
export function isBareRound(event: RunEvent): boolean {
  return event.type === 'round' && event.metrics === undefined && event.result === undefined;
}

/** Appends events to a run's log, and what tasks print to their own files. Nothing is written before `flush`. */
export class EventLog {
  private readonly file: number;
  private readonly pending = new Map<string | number, string>();
  private readonly written = new Set<string | number>();

  /** Whatever follows `wholeBytes` is a torn line, and is cut off. */
  constructor(
    path: string,
    private readonly logFolder: string,
    wholeBytes: number,
    lock?: { assertHeld(): void },
  ) {
    this.file = openSync(path, 'a');
    try {
      // A taker that comes after this check replaces the file, so the cut cannot reach the new one.
      lock?.assertHeld();
      ftruncateSync(this.file, wholeBytes);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  add(event: RunEvent): void {
    const target = event.type === 'log' ? join(this.logFolder, logFileOf(event.task)) : this.file;
    const line = isBareRound(event) ? JSON.stringify(event) : toJson(storable(event));
    this.pending.set(target, `${this.pending.get(target) ?? ''}${line}\n`);
  }

  /** Writes an event of any size, a piece with each step. Meanwhile, only what tasks print may be added. */
  *writeInPieces(event: Exclude<RunEvent, { type: 'log' }>): Generator<void> {
    this.flush();
    for (const piece of jsonPieces(storable(event))) yield appendFileSync(this.file, piece);
    appendFileSync(this.file, '\n');
  }

  flush(): void {
    const batches = [...this.pending];
    this.pending.clear();
    for (const [target, text] of batches) {
      // A line that an earlier driver left torn must not swallow the next.
      const torn = typeof target === 'string' && !this.written.has(target) && endsMidLine(target);
      appendFileSync(target, torn ? `\n${text}` : text);
      this.written.add(target);
    }
  }

  async sync(): Promise<void> {
    this.flush();
    await promisify(fdatasync)(this.file);
  }

  close(): void {
    closeSync(this.file);
  }
}

function storable(event: RunEvent): object {
  if (event.type !== 'round' || fitsInJson(event.result)) return event;
  return { ...event, result: undefined, resultOmitted: true };
}
