import type { EvaluatorId } from '#protocol/messages.js';
import type { Move } from '#store/events.js';
import { median } from '#store/trace/quantiles.js';

/** Below the clock's resolution, and above zero, so that ratios of times exist. */
const LEAST_MS = 1e-4;
/** This share of a mean map is added to both times of a ratio, as the times of very short maps are mostly noise. */
const SLACK = 0.1;

/**
 * Splits a map's time into its partition's work and its evaluator's slowness. A partition's best time so far stands for
 * its work, so an evaluator whose maps have all grown longer is slow. One that was slow from the start looks like one
 * with heavy partitions, until some of them have run elsewhere.
 */
export class Speeds {
  private readonly bestMs: number[] = [];
  private readonly slowness = new Map<EvaluatorId, number>();
  /** The latest moves, until their partitions have been timed where they went. */
  private untimed?: { moves: readonly Move[]; owners: readonly EvaluatorId[] };

  /** An evaluator with no partitions keeps the slowness that it last had. */
  slownessOf(evaluator: EvaluatorId): number {
    return this.slowness.get(evaluator) ?? 1;
  }

  /** `owners` are those before the moves. */
  moved(moves: readonly Move[], owners: readonly EvaluatorId[]): void {
    this.untimed = { moves, owners };
  }

  learn(mapMs: readonly number[], held: ReadonlyMap<EvaluatorId, readonly number[]>): void {
    const { bestMs } = this;
    if (bestMs.length === 0) mapMs.forEach((ms, partition) => (bestMs[partition] = ms));
    const slackMs = LEAST_MS + (SLACK * bestMs.reduce((sum, ms) => sum + ms, 0)) / bestMs.length;
    const ratioOf = (partition: number): number => (mapMs[partition]! + slackMs) / (bestMs[partition]! + slackMs);
    this.learnFromMoves(ratioOf);
    mapMs.forEach((ms, partition) => (bestMs[partition] = Math.min(ms, bestMs[partition]!)));
    for (const [evaluator, partitions] of held) {
      if (partitions.length > 0) this.slowness.set(evaluator, median(partitions.map(ratioOf)));
    }
  }

  /** If what an evaluator gave away runs faster than it ever did, so would what it kept. */
  private learnFromMoves(ratioOf: (partition: number) => number): void {
    if (!this.untimed) return;
    const { moves, owners } = this.untimed;
    this.untimed = undefined;
    const factors = new Map<EvaluatorId, number>();
    for (const giver of new Set(moves.map(({ from }) => from))) {
      const given = moves.filter(({ from }) => from === giver);
      const factor = Math.min(1, median(given.map(({ partition, to }) => ratioOf(partition) / this.slownessOf(to))));
      factors.set(giver, factor);
      this.slowness.set(giver, this.slownessOf(giver) / factor);
    }
    owners.forEach((owner, partition) => (this.bestMs[partition]! *= factors.get(owner) ?? 1));
  }
}
