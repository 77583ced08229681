import type { EvaluatorId } from '#protocol/ids.js';

/** This share of an evaluator's time is added to both sides of a ratio, as the times of short maps are mostly noise. */
const SLACK = 0.02;
/** A lone partition's evaluator is taken for slow once its map is this much longer than it was, beside the others. */
const SUSPECT = 4;

/**
 * How slow each evaluator is. Long maps may mean a slow evaluator or heavy partitions, so each has a slowness of 1 until
 * it has given partitions away. If those then speed up more than the ones that it kept, it is slow by that ratio.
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

  /**
   * An evaluator with one partition has nothing to compare, so it is guessed to be slow when its map has grown beside
   * the others. A wrong guess moves that partition, which adds one of the taker's lighter maps to the round.
   */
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
