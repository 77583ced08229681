const REDRAW_MS = 100;
const PIPED_LINE_MS = 1000;
const CLEAR_LINE = '\r\x1b[2K';

/** On standard error: one live line on a terminal, and elsewhere a plain line about once a second, if it has news. */
export class StatusLine {
  readonly live = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private readonly timer = setInterval(() => this.show(), this.live ? REDRAW_MS : PIPED_LINE_MS);
  private shown?: string;

  constructor(private readonly describe: () => string | undefined) {}

  show(): void {
    const line = this.describe();
    if (line === undefined) return;
    if (this.live) process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    else if (line !== this.shown) process.stderr.write(`${line}\n`);
    this.shown = line;
  }

  /** Writes a line that stays. */
  say(line: string): void {
    // A job may print many thousands a second, so those of one turn share a system call.
    if (process.stderr.writableCorked === 0) {
      process.stderr.cork();
      process.nextTick(() => process.stderr.uncork());
    }
    process.stderr.write(`${this.live ? CLEAR_LINE : ''}${line}\n`);
  }

  /** A log that has had a line ends with the last state, and with `always` so does any other. */
  stop(always: boolean): void {
    clearInterval(this.timer);
    if (this.live) process.stderr.write(CLEAR_LINE);
    else if (always || this.shown !== undefined) this.show();
  }
}
