import type { RoundEvent } from '#api/report.js';
import type { Objective } from '#store/workflow/records.js';
import { lossOf } from './suggest.js';

const MIN_FINISHED = 3;
const GRACE_ROUNDS = 3;

/** What one trial has reported of the metric. With `finished`, the curves of others, it applies the median rule. */
export class Curve {
  last?: { round: number; value: number };
  /** Once set, later rounds are ignored: how many more arrive before the run stops is a matter of timing. */
  stopped = false;
  /** The names of the other metrics. */
  readonly others = new Set<string>();
  private readonly rounds: number[] = [];
  private readonly sums: number[] = [];
  private bestLoss = Infinity;
  private losing = false;

  constructor(
    private readonly objective: Objective,
    private readonly finished?: readonly Curve[],
  ) {}

  add({ round, metrics = {} }: Pick<RoundEvent, 'round' | 'metrics'>): void {
    // A verdict waits for the next round, as a trial that was in its last has finished.
    if ((this.stopped ||= this.losing)) return;
    const { metric } = this.objective;
    if (!Object.hasOwn(metrics, metric)) return Object.keys(metrics).forEach((name) => this.others.add(name));
    // The event log has NaN and the infinities as strings.
    const value = Number(metrics[metric]);
    this.last = { round, value };
    if (!this.finished) return;
    if (!Number.isNaN(value)) {
      const loss = lossOf(value, this.objective);
      this.bestLoss = Math.min(this.bestLoss, loss);
      this.rounds.push(round);
      this.sums.push((this.sums.at(-1) ?? 0) + loss);
    }
    if (round <= GRACE_ROUNDS) return;
    const averages = this.finished.flatMap((curve) => curve.averageAt(round) ?? []).sort((a, b) => a - b);
    const middle = (averages[(averages.length - 1) >> 1]! + averages[averages.length >> 1]!) / 2;
    // A sum of equal values is rounded, which must not make a trial worse than its twins.
    this.losing = averages.length >= MIN_FINISHED && this.bestLoss > middle + Math.abs(middle) * 1e-12;
  }

  /** The mean of its losses up to `round`, if it has any. */
  averageAt(round: number): number | undefined {
    let [count, beyond] = [0, this.rounds.length];
    while (count < beyond) {
      const middle = (count + beyond) >> 1;
      if (this.rounds[middle]! <= round) count = middle + 1;
      else beyond = middle;
    }
    return count > 0 ? this.sums[count - 1]! / count : undefined;
  }
}
