import { StringDecoder } from 'node:string_decoder';
import { inspect } from 'node:util';
import type { TaskId } from '#api/report.js';
import { capLine } from '#engine/log-lines.js';
import { createLogger } from '#engine/logging.js';
import { DRAINED_NOTE } from '#protocol/launch.js';
import type { Note } from '#protocol/launch.js';
import { TaskContext } from './task-context.js';
import { writeErrorLine } from './write-error-line.js';

/** Text with no newline is sent in pieces of about this length. */
const MAX_UNFINISHED_LENGTH = 64 * 1024;

/** Sends all that a job logs or prints to the driver, a JSON line at a time, labelled with the task that is running. */
export class Output {
  readonly logger = createLogger(writeErrorLine);
  private readonly unfinished = { stdout: '', stderr: '' };
  private running?: TaskId;
  /** Stays after a task returns, for what its timers and callbacks print. */
  private latest?: TaskId;
  /** Whether the driver has yet to be told that the last task was left. */
  private leaving = false;
  private uncaught?: string;
  private readonly context = new TaskContext((task, announce) => {
    if (task !== this.running) this.enter(task, announce);
  });

  constructor() {
    this.capture('stdout');
    this.capture('stderr');
    // Node prints an uncaught exception only after the exit handlers, and the evaluator's own never returns.
    process.on('uncaughtExceptionMonitor', (error) => {
      if (process.listenerCount('uncaughtException') > 0) return;
      this.print('stderr', `${inspect(error)}\n`);
      this.uncaught = `uncaught ${String(error).split('\n', 1)[0]!.slice(0, MAX_UNFINISHED_LENGTH)}`;
    });
  }

  /** Tells the driver who is ending the process, and how. */
  exiting(code: number): void {
    this.enter(this.running, true);
    this.announceLeaving();
    this.write({ imru: 'exit', reason: this.uncaught ?? `exit code ${code}` } satisfies Note);
  }

  enter(task: TaskId | undefined, announce: boolean): void {
    if (this.unfinished.stdout) this.print('stdout', '\n');
    if (this.unfinished.stderr) this.print('stderr', '\n');
    this.running = task;
    this.latest = task ?? this.latest;
    if (!announce) return this.announceLeaving();
    // The next task usually follows at once, and each line wakes the driver.
    this.leaving = task === undefined;
    if (this.leaving) process.nextTick(() => this.announceLeaving());
    else this.write({ imru: 'running', imruTask: task } satisfies Note);
  }

  follow<T>(task: TaskId, announce: boolean, work: () => Promise<T>): Promise<T> {
    return this.context.follow(task, announce, work);
  }

  async disposing(work: () => Promise<void>): Promise<void> {
    this.write({ imru: 'disposing', underWay: true } satisfies Note);
    try {
      await work();
    } finally {
      this.write({ imru: 'disposing', underWay: false } satisfies Note);
    }
  }

  /** Tells the fleet that no more lines will come for this run. */
  endRun(): void {
    this.enter(undefined, false);
    this.latest = undefined;
    // Native code may have left a line unfinished.
    writeErrorLine(`\n${DRAINED_NOTE}\n`);
  }

  private announceLeaving(): void {
    if (this.leaving) this.write({ imru: 'running' } satisfies Note);
    this.leaving = false;
  }

  private capture(stream: 'stdout' | 'stderr'): void {
    const decoder = new StringDecoder();
    process[stream].write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      this.print(stream, decoder.write(chunk));
      const callback = rest.at(-1);
      if (typeof callback === 'function') process.nextTick(callback);
      return true;
    };
  }

  private print(stream: 'stdout' | 'stderr', text: string): void {
    const lines = (this.unfinished[stream] + text).split('\n');
    this.unfinished[stream] = lines.at(-1)!.length > MAX_UNFINISHED_LENGTH ? '' : lines.pop()!;
    for (const line of lines) this.write({ imru: stream, imruTask: this.latest, msg: capLine(line) });
  }

  private write(line: object): void {
    writeErrorLine(`${JSON.stringify(line)}\n`);
  }
}
