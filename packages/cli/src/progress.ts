import type { RoundEvent } from '#api/report.js';
import type { RunEvent } from '#store/events.js';
import { formatEvent, formatMetrics } from './text.js';

const REDRAW_MS = 100;
const PIPED_LINE_MS = 1000;
const CLEAR_LINE = '\r\x1b[2K';
/** The weight that the rate keeps of its past, at each round. */
const RATE_MEMORY = 0.95;

/** Shows a run on standard error: one live line on a terminal, and a plain line about once a second elsewhere. */
export class Progress {
  private readonly live = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private readonly timer = setInterval(() => this.show(), this.live ? REDRAW_MS : PIPED_LINE_MS);
  private round?: number;
  private shownRound?: number;
  /** The latest that a round has reported. */
  private metrics: RoundEvent['metrics'];
  private recent = { rounds: 0, ms: 0 };
  private recoveries = 0;

  onEvent(event: RunEvent): void {
    if (event.type === 'recovery') this.recoveries++;
    if (event.type === 'round') this.onRound(event);
    // The report is about to say the same.
    if (event.type === 'failure' && event.error?.name === 'InputError') return;
    const line = formatEvent(event);
    if (line !== undefined) process.stderr.write(`${this.live ? CLEAR_LINE : ''}${line}\n`);
  }

  stop(): void {
    clearInterval(this.timer);
    if (this.live) process.stderr.write(CLEAR_LINE);
    else this.show();
  }

  private onRound({ round, metrics, durationMs }: RoundEvent): void {
    this.round = round;
    this.metrics = metrics ?? this.metrics;
    this.recent = { rounds: this.recent.rounds * RATE_MEMORY + 1, ms: this.recent.ms * RATE_MEMORY + durationMs };
    if (this.shownRound === undefined) this.show();
  }

  private show(): void {
    if (this.live) {
      const line = this.round === undefined ? 'starting…' : this.describe();
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    } else if (this.round !== this.shownRound) process.stderr.write(`${this.describe()}\n`);
    this.shownRound = this.round;
  }

  private describe(): string {
    const { recoveries, recent } = this;
    const rate = (1000 * recent.rounds) / recent.ms;
    const pace = rate >= 1 ? `${Number(rate.toPrecision(3))} rounds/s` : `${Number((1 / rate).toPrecision(3))} s/round`;
    const recovered = recoveries > 0 ? [`${recoveries} ${recoveries === 1 ? 'recovery' : 'recoveries'}`] : [];
    return [`round ${this.round}`, pace, ...recovered, ...formatMetrics(this.metrics)].join(' | ');
  }
}
