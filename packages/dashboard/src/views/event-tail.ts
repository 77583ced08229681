import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { RunEvent } from '#store/events.js';
import { parseRecord } from '#store/json.js';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 1024 * 1024;
/** Of a longer line, only this much and its end are held. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;
/** A round's line is searched for a result to leave out once it is this long. */
const LONG_ROUND_BYTES = 2048;
const END_BYTES = 64;
const ROUND = Buffer.from('{"type":"round",');
const RESULT = ',"result":';

/** Follows a run's event log. Each read passes on only what is new, and never parses a large result. */
export class EventTail {
  private reading = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly onEvent: (event: RunEvent) => void,
    private readonly options: { start?: number; latestRoundsOnly?: boolean } = {},
    private offset = options.start ?? 0,
  ) {}

  /** Reads take turns, so that each event is passed on once. */
  read(): Promise<void> {
    return (this.reading = this.reading.catch(() => {}).then(() => this.readNew()));
  }

  private async readNew(): Promise<void> {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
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
      else if (!(this.options.latestRoundsOnly && isOutdated(chunk, from, at + 1))) this.pass(chunk, from, at);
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
  if (head.length < MAX_LINE_BYTES) return Buffer.concat([head, more]);
  Buffer.concat([head.subarray(-END_BYTES), more.subarray(-END_BYTES)])
    .subarray(-END_BYTES)
    .copy(head, head.length - END_BYTES);
  return head;
}

function isRound(bytes: Buffer, start = 0): boolean {
  for (let i = 0; i < ROUND.length; i++) if (bytes[start + i] !== ROUND[i]) return false;
  return true;
}

/** Whether a line is a round's, and the whole of another round's follows it. */
function isOutdated(chunk: Buffer, start: number, next: number): boolean {
  return isRound(chunk, start) && isRound(chunk, next) && chunk.includes(NEWLINE, next);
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
