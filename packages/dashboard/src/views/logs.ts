import { closeSync, fstatSync, openSync, readSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { badOption } from '#api/errors.js';
import type { RunEvent } from '#store/events.js';
import { ifPresent } from '#store/files.js';
import { parseRecord } from '#store/json.js';
import { withoutColors } from './plain-text.js';

export interface LogLine {
  /** Where it starts in its file, in bytes. */
  at: number;
  time?: number;
  level?: string;
  text: string;
}

/** The lines between two bytes of a log. */
export interface LogPage {
  lines: LogLine[];
  start: number;
  end: number;
  /** Of the whole file. */
  bytes: number;
  /** The bytes at its start that a report does not hold. */
  leftOut?: number;
}

export interface LogFile {
  name: string;
  bytes: number;
}

export interface LogRange {
  /** The page ends here. Default: at the end of the file. */
  before?: number;
  /** The page starts here, unless more than a page has been written since. */
  after?: number;
  /** The page starts here, however much follows. */
  from?: number;
  maxBytes?: number;
}

const NEWLINE = 0x0a;
const PAGE_BYTES = 64 * 1024;
const MAX_TEXT_LENGTH = 8000;

/** The logs in a folder, `job` and `update` before the partitions. */
export function listLogs(folder: string): LogFile[] {
  const isPartition = (name: string): number => Number(name.startsWith('partition-'));
  const { compare } = new Intl.Collator('en', { numeric: true });
  return (ifPresent(() => readdirSync(folder)) ?? [])
    .sort((a, b) => isPartition(a) - isPartition(b) || compare(a, b))
    .map((name) => ({ name, bytes: statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0 }));
}

/** Reads one page of a log, however large the file. A line that is longer than a page comes in pieces. */
export function readLog(folder: string, name: string, range: LogRange): LogPage {
  const {
    maxBytes = PAGE_BYTES,
    after = range.from,
    before = range.from === undefined ? undefined : range.from + maxBytes,
  } = range;
  if (!/^\w[\w.-]*$/.test(name)) throw badOption(`${JSON.stringify(name)} is not the name of a log`);
  const file = ifPresent(() => openSync(join(folder, name), 'r'));
  if (file === undefined) return { lines: [], start: 0, end: 0, bytes: 0 };
  try {
    const bytes = fstatSync(file).size;
    const to = Math.min(before ?? bytes, bytes);
    const from = Math.max(0, to - maxBytes, after !== undefined && after <= to ? after : 0);
    const buffer = Buffer.alloc(to - from);
    readSync(file, buffer, 0, buffer.length, from);
    const firstBreak = buffer.indexOf(NEWLINE) + 1;
    const skipped = from === 0 || from === after || firstBreak === buffer.length ? 0 : firstBreak;
    const lines: LogLine[] = [];
    let end = from + skipped;
    for (let at = skipped; at < buffer.length;) {
      const next = buffer.indexOf(NEWLINE, at) + 1 || buffer.length;
      const line = { at: from + at, ...parseLine(buffer.toString('utf8', at, next).replace(/\r?\n$/, '')) };
      const isWhole = buffer[next - 1] === NEWLINE;
      const isCut = !isWhole && range.from !== undefined && to < bytes;
      // The next page has all of a line that this one cuts, unless it is longer than a page.
      if (isCut && lines.length > 0) break;
      // A last line with no end is shown, and read again until it has one.
      if (isWhole || isCut) end = from + next;
      lines.push(line);
      at = next;
    }
    return { lines, start: from + skipped, end, bytes };
  } finally {
    closeSync(file);
  }
}

function parseLine(line: string): Omit<LogLine, 'at'> {
  const event = parseRecord<RunEvent>(line);
  if (event?.type !== 'log') return { text: clip(withoutColors(line)) };
  const { time, level, message, fields } = withoutColors(event);
  return { time, level, text: clip(fields ? `${message} ${JSON.stringify(fields)}` : `${message}`) };
}

function clip(text: string): string {
  const more = text.length - MAX_TEXT_LENGTH;
  return more > 0 ? `${text.slice(0, MAX_TEXT_LENGTH)}… (${more} more characters)` : text;
}
