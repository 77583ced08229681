import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { LOG_MARK, MAX_LINE_LENGTH, capLine } from '#engine/log-lines.js';

/** JSON spells a control character with six, and an evaluator's own lines are JSON. */
const MAX_MARKED_LENGTH = 7 * MAX_LINE_LENGTH;
/** More than a pipe holds. Only a process that has outlived the evaluator can write so much after its end. */
const MAX_LEFT_LENGTH = 1024 * 1024;
const LINES_A_TURN = 512;

/** It may return a promise, and the next lines then wait in their pipe, and so does their writer, until that settles. */
export type OnLine = (line: string) => Promise<void> | void;

export interface OutputLines {
  /** For a process that has ended: what it left in the pipe is taken out at once, and waits for no room. */
  hurry(): void;
  /** Resolves after the last line. */
  done: Promise<void>;
}

/** Reads what a process writes to one pipe, in bounded memory, and gives timers and signals their turns meanwhile. */
export function readOutputLines(pipe: Readable, onLine: OnLine): OutputLines {
  const unfinished = new UnfinishedLine();
  let unreadLength = 0;
  let hurried = false;
  let wake: (() => void) | undefined;
  let reading = Promise.resolve();

  const read = async (text: string): Promise<void> => {
    const ends = text.split(/\r\n?|\n/);
    const rest = ends.pop()!;
    for (let at = 0; at < ends.length; at += LINES_A_TURN) {
      const lines = ends.slice(at, at + LINES_A_TURN).flatMap((end) => unfinished.end(end));
      const room = lines.map((line) => onLine(line)).findLast(Boolean);
      if (room && !hurried) await new Promise<void>((resolve) => void room.then((wake = resolve)));
      await setImmediate();
    }
    unfinished.add(rest);
    unreadLength -= text.length;
    if (unreadLength === 0) pipe.resume();
  };
  pipe.setEncoding('utf8').on('data', (text: string) => {
    unreadLength += text.length;
    if (!hurried || unreadLength > MAX_LEFT_LENGTH) pipe.pause();
    reading = reading.then(() => read(text));
  });
  const done = new Promise((closed) => pipe.on('close', closed)).then(async () => {
    await reading;
    for (const line of unfinished.end('')) if (line) void onLine(line);
  });
  const hurry = (): void => {
    hurried = true;
    wake?.();
    pipe.resume();
  };
  return { hurry, done };
}

/** Of a long line it keeps the start, and enough of the end for a line of the evaluator's own that follows it. */
class UnfinishedLine {
  private head = '';
  private tail: string[] = [];
  private tailLength = 0;
  private dropped = 0;

  add(text: string): void {
    if (this.head.length < MAX_LINE_LENGTH) return void (this.head += text);
    this.tail.push(text);
    this.tailLength += text.length;
    while (this.tailLength - this.tail[0]!.length > MAX_MARKED_LENGTH) {
      const { length } = this.tail.shift()!;
      this.tailLength -= length;
      this.dropped += length;
    }
  }

  end(text: string): string[] {
    const { head, tail, dropped } = this;
    const kept = head + tail.join('') + text;
    [this.head, this.tail, this.tailLength, this.dropped] = ['', [], 0, 0];
    if (kept.length <= MAX_LINE_LENGTH) return [kept];
    const at = kept.indexOf(LOG_MARK, dropped > 0 ? head.length : 0);
    return at === -1 ? [capLine(kept, dropped)] : [capLine(kept.slice(0, at), dropped), kept.slice(at)];
  }
}
