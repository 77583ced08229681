import { PROGRESS_INTERVAL_MS } from '#protocol/messages.js';

/** Loading the job, or a partition, may take this many round time-outs, or this many times the longest start. */
const LOAD_FACTOR = 10;
const STOP_FACTOR = 4;
const LEAST_LIMIT_MS = 30_000;

/**
 * How long the job's code may take. Without a round time-out, the first start and the rounds have no limit, since a run
 * that meets no failure needs them too. What a recovery or a move adds is held to the run's own pace so far.
 */
export class Limits {
  private longestStartMs = 0;
  private longestRoundMs = 0;
  private started = false;
  private timeOuts = 0;

  constructor(private readonly roundTimeoutMs: number | undefined) {}

  /** An import of the job, a load, or all that an attempt does before its rounds, has taken this long. */
  noteStart(durationMs: number): void {
    this.longestStartMs = Math.max(this.longestStartMs, durationMs);
  }

  /** An attempt's tasks are all ready. */
  noteReady(durationMs: number): void {
    this.noteStart(durationMs);
    this.started = true;
  }

  noteRound(durationMs: number): void {
    this.longestRoundMs = Math.max(this.longestRoundMs, durationMs);
  }

  /** The limit was a guess, so it doubles, and a load that is only slow gets through in the end. */
  noteLoadTimeOut(): void {
    this.timeOuts++;
  }

  get roundMs(): number {
    // The driver hears of rounds a few at a time, so the one under way may have begun that much later than the last news.
    return (this.roundTimeoutMs ?? Infinity) + 2 * PROGRESS_INTERVAL_MS;
  }

  get loadMs(): number {
    if (this.roundTimeoutMs !== undefined) return LOAD_FACTOR * this.roundTimeoutMs;
    if (!this.started) return Infinity;
    return Math.ceil(Math.max(LEAST_LIMIT_MS, LOAD_FACTOR * this.longestStartMs)) * 2 ** this.timeOuts;
  }

  /** How long to wait after `stop` for a round or a load to return, which has been under way for `busyMs`. */
  stopMs(work: 'round' | 'load', busyMs: number): number {
    if (this.roundTimeoutMs !== undefined) return work === 'round' ? this.roundMs : this.loadMs;
    const longestMs = Math.max(busyMs, work === 'round' ? this.longestRoundMs : this.longestStartMs);
    return Math.ceil(Math.max(LEAST_LIMIT_MS, STOP_FACTOR * longestMs));
  }
}
