import { StatusLine } from '../status-line.js';

const count = (rows: number) => rows.toLocaleString('en-US');

/** Counts the rows that are done. Work that ends before the line is first drawn prints nothing. */
export class RowProgress {
  total?: number;
  private done = 0;
  private readonly line?: StatusLine;

  constructor(out: string | undefined) {
    // Predictions that scroll by on the terminal are their own progress.
    if (out !== undefined || !process.stdout.isTTY) this.line = new StatusLine(() => this.describe());
  }

  add(rows: number): void {
    this.done += rows;
  }

  /** With `last`, a log gets the final count even if it has had no other. */
  stop(last = false): void {
    this.line?.stop(last);
  }

  private describe(): string | undefined {
    const { done, total } = this;
    if (!total) return done > 0 ? `${count(done)} rows` : undefined;
    return `${count(done)} of ${count(total)} rows (${Math.floor((100 * done) / total)}%)`;
  }
}
