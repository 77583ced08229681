import type { Readable } from 'node:stream';
import { LOG_MARK, MAX_LINE_LENGTH, capLine } from '#engine/log-lines.js';

/** JSON spells a control character with six, and an evaluator's own lines are JSON. */
const MAX_MARKED_LENGTH = 7 * MAX_LINE_LENGTH;

/** It may return a promise, and the next lines then wait in their pipe, and so does their writer, until that settles. */
export type OnLine = (line: string) => Promise<void> | void;

/** Reads what a process writes to one pipe, in bounded memory. `hurry` is for a process that has ended. */
export function readOutputLines(pipe: Readable, onLine: OnLine): { hurry(): void } {
  const unfinished = new UnfinishedLine();
  let hurried = false;
  pipe.setEncoding('utf8').on('data', (text: string) => {
    const [rest, ...ends] = text.split(/\r\n?|\n/).reverse();
    let room: ReturnType<OnLine> = undefined;
    for (const end of ends.reverse()) for (const line of unfinished.end(end)) room = onLine(line) ?? room;
    unfinished.add(rest!);
    if (hurried) return;
    // Left flowing, a busy pipe hands over megabytes before a timer or a signal has its turn.
    pipe.pause();
    void Promise.resolve(room).then(() => setImmediate(() => pipe.resume()));
  });
  pipe.on('close', () => {
    for (const line of unfinished.end('')) if (line) void onLine(line);
  });
  return {
    hurry() {
      hurried = true;
      pipe.resume();
    },
  };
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
