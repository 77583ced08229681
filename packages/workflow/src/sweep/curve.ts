import type { RoundEvent } from '#api/report.js';
import type { Objective, Trial } from '#store/workflow/records.js';
import { lossOf } from './suggest.js';

/** Says why a trial that has just reported its metric should stop, if it should. `rivals` are the other trials. */
export type StoppingRule = (curve: Curve, rivals: readonly Curve[]) => string | undefined;

/** What one trial has reported of the metric. */
export class Curve {
  status: Trial['status'] = 'running';
  last?: { round: number; value: number };
  /** Why it is to stop. Later rounds are then ignored: how many more arrive before the run ends is a matter of timing. */
  stopped?: string;
  /** The names of the other metrics. */
  readonly others = new Set<string>();
  /** For each report, so that lower is better. Kept only for a stopping rule. */
  readonly losses: number[] = [];
  bestLoss = Infinity;
  /** Of the reports that were not NaN: the round of each, and the sum of their losses so far. */
  private readonly rounds: number[] = [];
  private readonly sums: number[] = [];
  private verdict?: string;

  constructor(
    private readonly objective: Objective,
    private readonly judge?: (curve: Curve) => string | undefined,
  ) {}

  add({ round, metrics = {} }: Pick<RoundEvent, 'round' | 'metrics'>): void {
    // A verdict waits for the next round, as a trial that was in its last has finished.
    if ((this.stopped ??= this.verdict)) return;
    const { metric } = this.objective;
    if (!Object.hasOwn(metrics, metric)) return Object.keys(metrics).forEach((name) => this.others.add(name));
    // The event log has NaN and the infinities as strings.
    const value = Number(metrics[metric]);
    this.last = { round, value };
    if (!this.judge) return;
    const loss = lossOf(value, this.objective);
    this.losses.push(loss);
    if (!Number.isNaN(loss)) {
      this.bestLoss = Math.min(this.bestLoss, loss);
      this.rounds.push(round);
      this.sums.push((this.sums.at(-1) ?? 0) + loss);
    }
    this.verdict = this.judge(this);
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
