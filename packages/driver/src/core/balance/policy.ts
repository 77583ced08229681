import assert from 'node:assert/strict';
import type { EvaluatorId } from '#protocol/messages.js';
import type { Move } from '#store/events.js';
import { proposeMoves } from './proposal.js';
import { Speeds } from './speeds.js';

/** A lap counts as evidence if the moves would have saved this share of it. */
const LEAST_GAIN = 0.15;
/** The shares of an unbroken row of such laps must add up to this, which noise does not reach. */
const EVIDENCE = 3;
/** Less will do if the row goes back to the placement's first lap, since noise has only one chance at that. */
const FIRST_EVIDENCE = 0.8;
const KEPT_LAPS = Math.ceil(EVIDENCE / LEAST_GAIN) + 1;
/** What a move costs beside its reloads: the pause, and code that is cold again. */
const OVERHEAD_MS = 250;
/** Data was sized for an even share of memory, so no evaluator is brought beyond this many times that share. */
const MOST_SHARES = 2;

/** One or more rounds in a row, timed on every evaluator. Times are means over its rounds. */
export interface Lap {
  rounds: number;
  roundMs: number;
  /** By partition. */
  mapMs: readonly number[];
  /** By partition: how long it took to load. */
  loadMs: readonly number[];
}

export interface Advice {
  moves: Move[];
  /** The share of a round that they would save. */
  gain: number;
}

/**
 * Decides from map times which partitions should move where. Nobody knows how many rounds are left, so moves are due
 * once doing without them has cost as much as they will: at worst that doubles what foresight would have paid.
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
  /** What the row of laps with a gain has cost so far. */
  private lostMs = 0;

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
    this.lostMs = 0;
  }

  /** The moves have been made. */
  moved(moves: readonly Move[]): void {
    for (const { partition, from } of moves) this.bar(partition, from);
    this.speeds.moved(moves, this.owners);
    this.place(this.heldAfter(moves));
  }

  /** The moves could not be made, and are not to be tried again. */
  refused(moves: readonly Move[]): void {
    for (const { partition, to } of moves) this.bar(partition, to);
    this.place(this.held);
  }

  add(lap: Lap): void {
    assert.equal(lap.mapMs.length, this.owners.length, 'a lap must time every partition');
    this.laps = [lap, ...this.laps.slice(0, KEPT_LAPS - 1)];
    // The middle of three laps, or the lower of two, leaves out a lone pause.
    const recent = this.laps.slice(0, 3);
    const usualMs = lap.mapMs.map(
      (_, i) => recent.map(({ mapMs }) => mapMs[i]!).sort((a, b) => a - b)[(recent.length - 1) >> 1]!,
    );
    if (recent.length > 1) this.speeds.learn(usualMs, this.held);
    this.proposal = this.isUneven(lap) ? this.propose(usualMs) : [];
    const gain = this.gainIn(lap, this.heldAfter(this.proposal));
    this.lostMs = gain < LEAST_GAIN ? 0 : this.lostMs + gain * lap.roundMs * lap.rounds;
  }

  /** The moves that are due. With `ahead`, those that will be if the next lap is like the last. */
  advise({ ahead = false } = {}): Advice | undefined {
    const [last] = this.laps;
    if (!last || this.lostMs === 0) return undefined;
    const after = this.heldAfter(this.proposal);
    const gains = (ahead ? [last, ...this.laps] : this.laps).map((lap) => this.gainIn(lap, after));
    const gain = this.gainIn(last, after);
    const broken = gains.findIndex((it) => it < LEAST_GAIN);
    const row = broken === -1 ? gains : gains.slice(0, broken);
    if (row.length < 2 || total(row) < (broken === -1 ? FIRST_EVIDENCE : EVIDENCE)) return undefined;
    const lostMs = this.lostMs + (ahead ? gain * last.roundMs * last.rounds : 0);
    return lostMs >= this.costMs(last) ? { moves: this.proposal, gain } : undefined;
  }

  /** A quick test that spares most laps the search: no placement can beat the least busy evaluator's time. */
  private isUneven({ mapMs, roundMs }: Lap): boolean {
    const busy = [...this.held.values()].map((partitions) => total(partitions.map((it) => mapMs[it]!)));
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

  /** The share of a lap that another placement would have saved. */
  private gainIn({ mapMs, roundMs }: Lap, other: Policy['held']): number {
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
    return nowMs > 0 ? (nowMs - longestMs(other)) / Math.max(nowMs, roundMs) : 0;
  }

  /** Takers load side by side. */
  private costMs({ loadMs }: Lap): number {
    const byTaker = new Map<EvaluatorId, number>();
    for (const { partition, to } of this.proposal) byTaker.set(to, (byTaker.get(to) ?? 0) + loadMs[partition]!);
    return OVERHEAD_MS + Math.max(...byTaker.values());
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
