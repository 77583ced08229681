import type { EvaluatorId } from '#protocol/ids.js';

/** This share of an evaluator's time is added to both sides of a ratio, as the times of short maps are mostly noise. */
const SLACK = 0.02;
/** A lone partition's evaluator is taken for slow once its map is this much longer than it was, beside the others. */
const SUSPECT = 4;

/**
 * How slow each evaluator is. Long maps alone do not tell a slow evaluator from heavy partitions, so every evaluator
 * counts as sound until it has given some away. What it kept is then compared with what it gave, and whatever has changed
 * all maps alike cancels out.
 */
export class Speeds {
  private readonly slowness = new Map<EvaluatorId, number>();
  /** For each giver, the times of the partitions that it had before its latest move. */
  private readonly before = new Map<EvaluatorId, Map<number, number>>();

  /** For each partition, the least that its time has been, as a multiple of the others' mean. */
  private readonly leastRatios: number[] = [];

  slownessOf(evaluator: EvaluatorId): number {
    return this.slowness.get(evaluator) ?? 1;
  }

  gave(giver: EvaluatorId, mapMs: Map<number, number>): void {
    this.before.set(giver, mapMs);
  }

  learn(
    mapMs: readonly number[],
    owners: readonly EvaluatorId[],
    held: ReadonlyMap<EvaluatorId, readonly number[]>,
  ): void {
    this.suspectLoners(mapMs, held);
    for (const [giver, before] of this.before) {
      const slackMs = SLACK * [...before.values()].reduce((sum, ms) => sum + ms, Number.EPSILON);
      const [kept, given] = [
        { beforeMs: slackMs, nowMs: slackMs },
        { beforeMs: slackMs, nowMs: slackMs },
      ];
      for (const [partition, ms] of before) {
        const owner = owners[partition]!;
        const side = owner === giver ? kept : given;
        side.beforeMs += ms;
        side.nowMs += mapMs[partition]! / (owner === giver ? 1 : this.slownessOf(owner));
      }
      this.slowness.set(giver, Math.max(1, kept.nowMs / kept.beforeMs / (given.nowMs / given.beforeMs)));
    }
  }

  /** An evaluator with one partition cannot give some away. If the guess is wrong, a round grows by one light map. */
  private suspectLoners(mapMs: readonly number[], held: ReadonlyMap<EvaluatorId, readonly number[]>): void {
    const totalMs = mapMs.reduce((sum, ms) => sum + ms, 0);
    for (const [evaluator, [partition, another]] of held) {
      if (partition === undefined || another !== undefined || this.before.has(evaluator)) continue;
      const othersMs = (totalMs - mapMs[partition]!) / (mapMs.length - 1) + Number.EPSILON;
      const ratio = Math.max(1, mapMs[partition]! / othersMs);
      const least = (this.leastRatios[partition] = Math.min(ratio, this.leastRatios[partition] ?? ratio));
      this.slowness.set(evaluator, ratio / least >= SUSPECT ? ratio / least : 1);
    }
  }
}
