import { assert, defined } from '#api/assert.js';
import type { TaskId } from '#api/report.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { Hello } from '#protocol/messages.js';
import type { Move, Placement } from '#store/events.js';
import { rebalance } from './rebalance.js';
import type { Issue } from './types.js';

export const MAX_FAILED_LAUNCHES = 3;

/** A live evaluator, as the driver knows it. */
export interface Member {
  readonly id: EvaluatorId;
  /** When it was launched, until it says hello. Then when it was last heard. */
  heardAt: number;
  hello?: Hello;
  /** When it said hello, and was sent the job. */
  greetedAt?: number;
  /** Whether it has loaded the job. */
  online: boolean;
  /** Whether an attempt has begun with it. One that dies before that is a failed launch. */
  served: boolean;
  /** Whether its launch has been held up. */
  delayed?: boolean;
  /** Undefined for a spare. */
  slot?: Slot;
  readonly loaded: Set<number>;
  running?: TaskId;
  /** When it entered the `dispose()` that it is in. */
  disposingSince?: number;
}

/** A place for one evaluator: the update task's, or that of some partitions. */
export interface Slot {
  readonly index: number;
  /** Ascending. Empty in the update slot, and in one that the latest attempt did not wait for. */
  partitions: number[];
  /** Whether it was in an attempt when partitions moved. It then takes part in later ones even with no partitions. */
  balanced?: boolean;
  member?: Member;
  failedLaunches: number;
  /** The run's highest round when its evaluator last ran out of memory. */
  outOfMemoryAtRound?: number;
  /** The run's highest round when a scheduler last took its evaluator back. */
  reclaimedAtRound?: number;
}

export function tasksOf(slot: Slot): TaskId[] {
  return slot.index === 0 ? ['update'] : slot.partitions;
}

/** A slot is empty only while the loss of its evaluator is being handled, or once the run has a verdict. */
export function memberOf(slot: Slot): Member {
  return defined(slot.member, 'a slot to have an evaluator');
}

export function helloOf(member: Member): Hello {
  return defined(member.hello, 'an evaluator to have said hello');
}

export function placementOf(slot: Slot): Placement {
  const member = memberOf(slot);
  const { host, pid } = helloOf(member);
  return { evaluator: member.id, host, pid, tasks: tasksOf(slot) };
}

/** Which evaluators a run has borrowed, and who holds which partitions. */
export class Pool {
  readonly members = new Map<EvaluatorId, Member>();
  readonly update: Slot = { index: 0, partitions: [], failedLaunches: 0 };
  /** Whether any launch has been held up, so that an attempt may have begun without it. */
  hadDelay = false;
  private mappers: Slot[];
  private readonly spares = new Set<Member>();
  private failedSpares = 0;
  private nextId = 0;
  /** Slots with no evaluator online. */
  private readonly unfilled = new Set<Slot>();

  constructor(
    private readonly partitions: number,
    evaluators: number,
    private readonly issue: Issue,
  ) {
    const edge = (i: number): number => Math.ceil((i * partitions) / evaluators);
    this.mappers = Array.from({ length: evaluators }, (_, i) => ({
      index: i + 1,
      partitions: Array.from({ length: edge(i + 1) - edge(i) }, (_, j) => edge(i) + j),
      failedLaunches: 0,
    }));
    for (const slot of this.slots) this.unfilled.add(slot);
  }

  get slots(): Slot[] {
    return [this.update, ...this.mappers];
  }

  /** The slots that take part in an attempt. */
  get working(): Slot[] {
    return [this.update, ...this.mappers.filter((slot) => slot.partitions.length > 0 || slot.balanced)];
  }

  /** How many slots have an evaluator online. */
  get filled(): number {
    return this.mappers.length + 1 - this.unfilled.size;
  }

  member(id: EvaluatorId): Member {
    return defined(this.members.get(id), 'an evaluator to be alive');
  }

  /** What an attempt, and the rounds after a move, rely on. */
  assertPlaced(): void {
    const { working } = this;
    const placed = working.flatMap((slot) => slot.partitions);
    assert(
      placed.length === this.partitions && new Set(placed).size === placed.length,
      'each partition is placed once',
    );
    for (const slot of working) {
      const { online, slot: seat } = memberOf(slot);
      assert(online && seat === slot, 'a working slot has an evaluator of its own, which is online');
      assert(
        slot.partitions.every((index, i, all) => i === 0 || all[i - 1]! < index),
        "a slot's partitions ascend",
      );
    }
  }

  /** Whether the update task and `minEvaluators` mapper evaluators could start, by default all that are not held up. */
  suffices(minEvaluators?: number): boolean {
    if (minEvaluators !== undefined) return this.filled > Math.min(minEvaluators, this.mappers.length);
    for (const slot of this.unfilled) if (!slot.member?.delayed) return false;
    return this.filled > 1;
  }

  delay(member: Member): void {
    member.delayed = this.hadDelay = true;
    this.seatSpare();
  }

  /** Moves all tasks to the evaluators that are online. The other slots go on waiting for theirs. */
  spreadOverOnline(): void {
    // A placement that the balancer has made is kept for as long as the same slots take part.
    const { working } = this;
    if (working.length === this.filled && working.every((slot) => slot.balanced && memberOf(slot).online)) return;
    for (const slot of this.slots) slot.balanced = false;
    const online = (): Slot[] => this.mappers.filter((slot) => memberOf(slot).online);
    const heldBy = (slot: Slot): number[] => slot.partitions.filter((index) => memberOf(slot).loaded.has(index));
    if (!memberOf(this.update).online) {
      const [emptiest] = online().sort((a, b) => heldBy(a).length - heldBy(b).length);
      this.swap(this.update, defined(emptiest, 'an evaluator to be online'));
    }
    const takers = online();
    const shares = rebalance(this.partitions, takers.map(heldBy));
    for (const slot of this.mappers) slot.partitions = [];
    takers.forEach((slot, i) => {
      slot.partitions = shares[i]!;
      // An evaluator disposes of the partitions that it is no longer given.
      const given = new Set(slot.partitions);
      for (const index of memberOf(slot).loaded) if (!given.has(index)) memberOf(slot).loaded.delete(index);
    });
  }

  /** The takers have loaded the partitions already. */
  move(moves: readonly Move[]): void {
    for (const slot of this.working) slot.balanced = true;
    for (const { partition, from, to } of moves) {
      const giver = defined(this.member(from).slot, 'a giver to have a slot');
      const taker = defined(this.member(to).slot, 'a taker to have a slot');
      memberOf(giver).loaded.delete(partition);
      giver.partitions = giver.partitions.filter((index) => index !== partition);
      memberOf(taker).loaded.add(partition);
      taker.partitions = [...taker.partitions, partition].sort((a, b) => a - b);
    }
    this.assertPlaced();
  }

  /** Gives a slot an evaluator: a spare if there is one, even one that is still starting, or else a new process. */
  fill(slot: Slot, now: number): void {
    assert(!slot.member, 'only an empty slot is filled');
    const spares = [...this.spares];
    const member = spares.find((spare) => spare.online) ?? spares[0] ?? this.launch(now, slot);
    this.spares.delete(member);
    this.seat(member, slot);
  }

  keepSpares(wanted: number, now: number): void {
    while (this.spares.size < wanted && this.failedSpares < MAX_FAILED_LAUNCHES) this.spares.add(this.launch(now));
  }

  cameOnline(member: Member): void {
    member.online = true;
    if (member.slot) return void this.unfilled.delete(member.slot);
    this.failedSpares = 0;
    this.seatSpare();
  }

  remove(member: Member): void {
    assert(this.members.delete(member.id), 'an evaluator is removed once');
    if (this.spares.delete(member)) this.failedSpares++;
    const { slot } = member;
    if (!slot) return;
    slot.member = undefined;
    slot.failedLaunches = member.served ? 0 : slot.failedLaunches + 1;
    this.unfilled.add(slot);
  }

  /** Does without an empty slot's evaluator, by sharing its work among the others. False if too few are left. */
  shrink(slot: Slot): boolean {
    assert(!slot.member, 'only an empty slot is done without');
    if (this.mappers.length === 1) return false;
    // The update task needs an evaluator to itself, so a mapper slot gives its own up.
    const dropped =
      slot === this.update ? (this.mappers.findLast((it) => it.member?.online) ?? this.mappers.at(-1)!) : slot;
    this.mappers = this.mappers.filter((other) => other !== dropped);
    this.unfilled.delete(dropped);
    if (dropped !== slot) this.seat(memberOf(dropped), slot);

    // Runs of neighbours go to the least loaded, as neighbours are combined without travelling.
    const takers = this.mappers.toSorted((a, b) => a.partitions.length - b.partitions.length);
    const share = Math.ceil(dropped.partitions.length / takers.length);
    for (let i = 0; i * share < dropped.partitions.length; i++) {
      const taken = dropped.partitions.slice(i * share, (i + 1) * share);
      takers[i]!.partitions = [...takers[i]!.partitions, ...taken].sort((a, b) => a - b);
    }
    return true;
  }

  /** Swaps an online spare with a slot's delayed launch, which under a quota might wait for good for the spare's place. */
  private seatSpare(): void {
    const spare = [...this.spares].find(({ online }) => online);
    const slot = spare && [...this.unfilled].find(({ member }) => member?.delayed);
    if (!spare || !slot) return;
    const late = memberOf(slot);
    late.slot = undefined;
    this.spares.add(late);
    this.spares.delete(spare);
    this.seat(spare, slot);
  }

  private swap(waiting: Slot, filled: Slot): void {
    const late = memberOf(waiting);
    this.seat(memberOf(filled), waiting);
    this.seat(late, filled);
    this.unfilled.add(filled);
    [waiting.failedLaunches, filled.failedLaunches] = [filled.failedLaunches, waiting.failedLaunches];
  }

  private seat(member: Member, slot: Slot): void {
    member.slot = slot;
    slot.member = member;
    if (member.online) this.unfilled.delete(slot);
  }

  private launch(now: number, slot?: Slot): Member {
    const member: Member = { id: this.nextId++, heardAt: now, online: false, served: false, loaded: new Set() };
    this.members.set(member.id, member);
    this.issue({ type: 'launch', evaluator: member.id, slot: slot?.index, partitions: slot?.partitions ?? [] });
    return member;
  }
}
