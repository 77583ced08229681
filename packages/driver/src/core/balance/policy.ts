import { assert } from '#api/assert.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { Move } from '#store/events.js';
import { LEAST_GAIN, NO_GAIN, provenGain, shareOf } from './evidence.js';
import type { Gain } from './evidence.js';
import { meanOf } from './laps.js';
import type { Lap } from './laps.js';
import { proposeMoves } from './proposal.js';
import { Speeds } from './speeds.js';

const KEPT_LAPS = 32;
/** Moves are sought for the mean of this many laps, as a job may have several kinds of round. */
const MEAN_LAPS = 4;
/** Beside its reloads, a run's first move must be worth this much, so that a short run is left alone. */
const FIRST_OVERHEAD_MS = 250;
const OVERHEAD_MS = 50;
/** Data was sized for an even share of memory, so no evaluator is brought beyond this many times that share. */
const MOST_SHARES = 2;

export interface Advice {
  moves: Move[];
  /** The share of a round that they would save. */
  gain: number;
}

/**
 * Decides from map times which partitions should move where. Nobody knows how many rounds are left, so moves are due
 * once the time lost without them equals their own cost. At worst that costs twice as much as the best choice.
 */
export class Policy {
  private readonly speeds = new Speeds();
  /** Where each partition may never go: it has been there, or could not be taken there. */
  private readonly barred = new Map<number, Set<EvaluatorId>>();
  private held: ReadonlyMap<EvaluatorId, readonly number[]> = new Map();
  private owners: EvaluatorId[] = [];
  /** The latest under this placement, the newest first. */
  private laps: Lap[] = [];
  private proposal: Move[] = [];
  private meanMs: readonly number[] = [];
  /** What the proposed moves would have saved so far. It starts again whenever their share falls below `LEAST_GAIN`. */
  private forgone = NO_GAIN;
  private overheadMs = FIRST_OVERHEAD_MS;

  /** `pinned` partitions never move. */
  constructor(
    private readonly concurrency: number,
    private readonly pinned: ReadonlySet<number> = new Set(),
  ) {}

  /** Starts afresh, with the partitions of each evaluator. */
  place(held: ReadonlyMap<EvaluatorId, readonly number[]>): void {
    this.held = held;
    this.owners = [];
    for (const [evaluator, partitions] of held) for (const partition of partitions) this.owners[partition] = evaluator;
    this.laps = [];
    this.proposal = [];
    this.forgone = NO_GAIN;
  }

  /** The moves have been made. */
  moved(moves: readonly Move[]): void {
    for (const { partition, from } of moves) this.bar(partition, from);
    for (const giver of new Set(moves.map(({ from }) => from))) {
      this.speeds.gave(giver, new Map(this.held.get(giver)?.map((partition) => [partition, this.meanMs[partition]!])));
    }
    this.overheadMs = OVERHEAD_MS;
    this.place(this.heldAfter(moves));
  }

  /** The moves could not be made, and are not to be tried again. */
  refused(moves: readonly Move[]): void {
    for (const { partition, to } of moves) this.bar(partition, to);
    this.place(this.held);
  }

  add(lap: Lap): void {
    assert(lap.mapMs.length === this.owners.length, 'a lap times every partition');
    this.laps = [lap, ...this.laps.slice(0, KEPT_LAPS - 1)];
    const { mapMs, roundMs } = meanOf(this.laps.slice(0, MEAN_LAPS));
    this.meanMs = mapMs;
    this.speeds.learn(this.meanMs, this.owners, this.held);
    this.proposal = this.isUneven(roundMs) ? this.propose(this.meanMs) : [];
    const { savedMs, spentMs } = this.gainIn(lap, this.heldAfter(this.proposal));
    const forgone = { savedMs: this.forgone.savedMs + savedMs, spentMs: this.forgone.spentMs + spentMs };
    this.forgone = shareOf(forgone) >= LEAST_GAIN ? forgone : NO_GAIN;
  }

  /** The moves that are due. With `ahead`, those that will be if the next lap is like the last. */
  advise({ ahead = false } = {}): Advice | undefined {
    const [last] = this.laps;
    if (!last || this.proposal.length === 0) return undefined;
    const after = this.heldAfter(this.proposal);
    const lostMs = this.forgone.savedMs + (ahead ? this.gainIn(last, after).savedMs : 0);
    if (lostMs < this.costMs(last)) return undefined;
    const gain = provenGain(ahead ? [last, ...this.laps] : this.laps, (lap) => this.gainIn(lap, after));
    return gain === undefined ? undefined : { moves: this.proposal, gain };
  }

  /** A quick test that spares most laps the search: no placement can beat the least busy evaluator's time. */
  private isUneven(roundMs: number): boolean {
    const busy = [...this.held.values()].map((partitions) => total(partitions.map((it) => this.meanMs[it]!)));
    return Math.max(...busy) - Math.min(...busy) >= LEAST_GAIN * roundMs;
  }

  private propose(mapMs: readonly number[]): Move[] {
    return proposeMoves({
      held: this.held,
      msOn: (partition, evaluator) => this.msOn(mapMs, partition, evaluator),
      allows: (partition, to) => !this.pinned.has(partition) && !this.barred.get(partition)?.has(to),
      mostHeld: Math.ceil((MOST_SHARES * this.owners.length) / this.held.size),
    });
  }

  private msOn(mapMs: readonly number[], partition: number, evaluator: EvaluatorId): number {
    return (mapMs[partition]! * this.speeds.slownessOf(evaluator)) / this.speeds.slownessOf(this.owners[partition]!);
  }

  private gainIn({ mapMs, roundMs, rounds }: Lap, other: Policy['held']): Gain {
    const longestMs = (held: Policy['held']): number =>
      Math.max(
        ...[...held].map(([id, own]) =>
          busyMs(
            own.map((it) => this.msOn(mapMs, it, id)),
            this.concurrency,
          ),
        ),
      );
    const nowMs = longestMs(this.held);
    return { savedMs: rounds * (nowMs - longestMs(other)), spentMs: rounds * Math.max(nowMs, roundMs) };
  }

  /** Takers load at the same time, so only the slowest counts. */
  private costMs({ loadMs }: Lap): number {
    const byTaker = new Map<EvaluatorId, number>();
    for (const { partition, to } of this.proposal) byTaker.set(to, (byTaker.get(to) ?? 0) + loadMs[partition]!);
    return this.overheadMs + Math.max(...byTaker.values());
  }

  private heldAfter(moves: readonly Move[]): Policy['held'] {
    const takerOf = new Map(moves.map(({ partition, to }) => [partition, to]));
    const held = new Map([...this.held.keys()].map((evaluator): [EvaluatorId, number[]] => [evaluator, []]));
    this.owners.forEach((owner, partition) => held.get(takerOf.get(partition) ?? owner)!.push(partition));
    return held;
  }

  private bar(partition: number, evaluator: EvaluatorId): void {
    this.barred.set(partition, (this.barred.get(partition) ?? new Set<EvaluatorId>()).add(evaluator));
  }
}

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);

/** How long maps take that start in order, `concurrency` at a time. */
function busyMs(mapMs: readonly number[], concurrency: number): number {
  const ends = mapMs.slice(0, concurrency);
  for (const ms of mapMs.slice(concurrency)) ends[ends.indexOf(Math.min(...ends))]! += ms;
  return Math.max(0, ...ends);
}
