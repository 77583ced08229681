import { createReadStream, statSync } from 'node:fs';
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
    let position = this.offset;
    let held: Buffer = Buffer.alloc(0);
    const stream = createReadStream(this.path, { start: position, end: size - 1, highWaterMark: CHUNK_BYTES });
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      let from = 0;
      let round: Buffer | undefined;
      for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
        const line = from === 0 ? extend(held, chunk.subarray(0, at)) : chunk.subarray(from, at);
        from = at + 1;
        this.offset = position + from;
        if (this.options.latestRoundsOnly && isRound(line)) round = line;
        else {
          if (round) this.pass(round);
          round = undefined;
          this.pass(line);
        }
      }
      if (round) this.pass(round);
      held = from === 0 ? extend(held, chunk) : chunk.subarray(from);
      position += chunk.length;
    }
  }

  private pass(line: Buffer): void {
    const event = (line.length > LONG_ROUND_BYTES && withoutResult(line)) || parseRecord<RunEvent>(line.toString());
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

const isRound = (line: Buffer): boolean => line.length > ROUND.length && ROUND.compare(line, 0, ROUND.length) === 0;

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
