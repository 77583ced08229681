import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { RunEvent } from './events.js';
import { parseRecord } from './json.js';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 1024 * 1024;
/** Of a longer line with a round's result, only this much and its end are held. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;
/** A round's line is searched for a result to leave out once it is this long. */
const LONG_ROUND_BYTES = 2048;
const END_BYTES = 64;
const ROUND = Buffer.from('{"type":"round",');
const RESULT = ',"result":';

/** Follows a run's event log. Each read passes on only what is new, and never parses a large result. */
export class EventTail {
  /** Where the next read begins. After a read, it is the end of the last whole line. */
  offset = 0;
  private reading = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly onEvent: (event: RunEvent) => void,
  ) {}

  /** Reads up to byte `end` at most. Reads take turns, so that each event is passed on once. */
  read(end = Infinity): Promise<void> {
    return (this.reading = this.reading.catch(() => {}).then(() => this.readNew(end)));
  }

  get size(): number {
    return statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }

  private async readNew(end: number): Promise<void> {
    const size = Math.min(end, this.size);
    if (size <= this.offset) return;
    const file = openSync(this.path, 'r');
    try {
      let held: Buffer = Buffer.alloc(0);
      for (let position = this.offset; position < size; position += CHUNK_BYTES) {
        const room = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - position));
        const chunk = room.subarray(0, readSync(file, room, 0, room.length, position));
        const whole = this.passLines(held, chunk);
        if (whole > 0) this.offset = position + whole;
        held = whole === 0 ? extend(held, chunk) : chunk.subarray(whole);
        // Other requests get their turn.
        await setImmediate();
      }
    } finally {
      closeSync(file);
    }
  }

  /** Passes on the lines that end in `chunk`, the first of which begins with `held`. Returns where the last ends. */
  private passLines(held: Buffer, chunk: Buffer): number {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; from = at + 1, at = chunk.indexOf(NEWLINE, from)) {
      if (from === 0) this.pass(extend(held, chunk.subarray(0, at)));
      else this.pass(chunk, from, at);
    }
    return from;
  }

  private pass(bytes: Buffer, from = 0, to = bytes.length): void {
    const short = to - from > LONG_ROUND_BYTES ? withoutResult(bytes.subarray(from, to)) : undefined;
    const event = short ?? parseRecord<RunEvent>(bytes.toString('utf8', from, to));
    if (event) this.onEvent(event);
  }
}

function extend(head: Buffer, more: Buffer): Buffer {
  if (head.length < MAX_LINE_BYTES || !isRound(head) || !head.includes(RESULT)) return Buffer.concat([head, more]);
  Buffer.concat([head.subarray(-END_BYTES), more.subarray(-END_BYTES)])
    .subarray(-END_BYTES)
    .copy(head, head.length - END_BYTES);
  return head;
}

function isRound(line: Buffer): boolean {
  return line.subarray(0, ROUND.length).equals(ROUND);
}

/** The driver writes a round's result after all its other fields but the time. */
function withoutResult(line: Buffer): RunEvent | undefined {
  const time = isRound(line) && /,"time":\d+\}$/.exec(line.subarray(-END_BYTES).toString())?.[0];
  if (!time) return undefined;
  // A metric may be named "result" too, but the line cannot be closed there.
  for (let at = line.indexOf(RESULT); at !== -1; at = line.indexOf(RESULT, at + 1)) {
    const event = parseRecord<RunEvent>(line.toString('utf8', 0, at) + time);
    if (event) return event;
  }
  return undefined;
}
