import { Worker } from 'node:worker_threads';
import { CodedError, InputError } from '#api/errors.js';
import type { ErrorCode } from '#api/report.js';
import type { TablePart } from '#data';
import type { LineOptions, PartLines } from './table-lines.js';

/** From a thread: rows that are done, a part's lines, or what is wrong with its input. */
export type Answer = { rows: number } | { lines: PartLines } | { refusal: string; code?: ErrorCode };

interface Order {
  readonly part: TablePart;
  readonly resolve: (lines: PartLines) => void;
  readonly reject: (error: unknown) => void;
}

/** Threads that each take the next part when they are free. */
export class Threads {
  private readonly all: Worker[];
  private readonly free: Worker[];
  private readonly waiting: Order[] = [];
  private readonly working = new Map<Worker, Order>();
  private failure?: Error;

  constructor(count: number, options: LineOptions, onRows: (count: number) => void) {
    this.all = Array.from({ length: count }, () => {
      const worker = new Worker(new URL('thread.js', import.meta.url), { workerData: options });
      worker.on('error', (error) => this.fail(error));
      worker.on('message', (answer: Answer) => ('rows' in answer ? onRows(answer.rows) : this.finish(worker, answer)));
      return worker;
    });
    this.free = [...this.all];
  }

  linesOf(part: TablePart): Promise<PartLines> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting.push({ part, resolve, reject });
      this.assign();
    });
  }

  close(): void {
    for (const worker of this.all) void worker.terminate();
  }

  private assign(): void {
    while (this.free.length > 0 && this.waiting.length > 0) {
      const [worker, order] = [this.free.pop()!, this.waiting.shift()!];
      this.working.set(worker, order);
      worker.postMessage(order.part);
    }
  }

  private finish(worker: Worker, answer: Exclude<Answer, { rows: number }>): void {
    const order = this.working.get(worker)!;
    this.working.delete(worker);
    this.free.push(worker);
    if ('lines' in answer) order.resolve(answer.lines);
    else order.reject(answer.code ? new CodedError(answer.code, answer.refusal) : new InputError(answer.refusal));
    this.assign();
  }

  private fail(error: Error): void {
    this.failure = error;
    for (const { reject } of [...this.working.values(), ...this.waiting.splice(0)]) reject(error);
  }
}
