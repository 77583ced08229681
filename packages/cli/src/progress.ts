import type { RoundEvent } from '#api/report.js';
import type { RunEvent } from '#store/events.js';
import { StatusLine } from './status-line.js';
import { roomToSay } from './streams.js';
import { formatEvent, formatMetrics } from './text.js';

/** The weight that the rate keeps of its past, at each round. */
const RATE_MEMORY = 0.95;

/** Shows a run on standard error. */
export class Progress {
  private readonly status: StatusLine = new StatusLine(() => this.describe());
  private round?: number;
  /** The latest that a round has reported. */
  private metrics: RoundEvent['metrics'];
  private recent = { rounds: 0, ms: 0 };
  private recoveries = 0;

  /** The promise holds the run back while its lines are not being read. */
  onEvent(event: RunEvent): Promise<void> | undefined {
    if (event.type === 'recovery') this.recoveries++;
    if (event.type === 'round') this.onRound(event);
    // The report is about to say the same.
    if (event.type === 'failure' && event.error?.name === 'InputError') return undefined;
    const line = formatEvent(event);
    if (line === undefined) return undefined;
    this.status.say(line);
    return roomToSay();
  }

  stop(): void {
    this.status.stop(true);
  }

  private onRound({ round, metrics, durationMs }: RoundEvent): void {
    const isFirst = this.round === undefined;
    this.round = round;
    this.metrics = metrics ?? this.metrics;
    this.recent = { rounds: this.recent.rounds * RATE_MEMORY + 1, ms: this.recent.ms * RATE_MEMORY + durationMs };
    if (isFirst) this.status.show();
  }

  private describe(): string | undefined {
    if (this.round === undefined) return this.status.live ? 'starting…' : undefined;
    const { recoveries, recent } = this;
    const rate = (1000 * recent.rounds) / recent.ms;
    const pace = rate >= 1 ? `${Number(rate.toPrecision(3))} rounds/s` : `${Number((1 / rate).toPrecision(3))} s/round`;
    const recovered = recoveries > 0 ? [`${recoveries} ${recoveries === 1 ? 'recovery' : 'recoveries'}`] : [];
    return [`round ${this.round}`, pace, ...recovered, ...formatMetrics(this.metrics)].join(' | ');
  }
}
