import type { EvaluatorId } from '#protocol/ids.js';
import type { Move } from '#store/events.js';

/** The last trades of a search are dropped if together they gain less than this. */
const NEGLIGIBLE = 0.03;
/** Swaps are sought only among few partitions: among many, single moves are fine enough. */
const MAX_SWAP_PARTITIONS = 16;
/** Of more partitions than this, a trade tries only some, evenly spaced from heavy to light. */
const MAX_TRIED = 32;

export interface Situation {
  held: ReadonlyMap<EvaluatorId, readonly number[]>;
  /** How long a partition's map would take on an evaluator. */
  msOn: (partition: number, evaluator: EvaluatorId) => number;
  allows: (partition: number, to: EvaluatorId) => boolean;
  /** The most partitions that moves may bring an evaluator to. */
  mostHeld: number;
}

interface Seat {
  id: EvaluatorId;
  busyMs: number;
  count: number;
  /** One that has given takes nothing: if it is slow, so would be whatever it took. */
  gave?: boolean;
  /** Its own partitions that have not moved, the heaviest first. None moves twice. */
  movable: number[];
}

/** `partition` leaves the busiest evaluator for `taker`, which may give one `back`. */
interface Trade {
  partition: number;
  taker: Seat;
  back?: number;
}

/** Moves that shorten the busiest evaluator's round, found by relieving it trade by trade. */
export function proposeMoves(situation: Situation): Move[] {
  const { held, msOn } = situation;
  const seats = [...held].map(([id, partitions]): Seat => {
    const busyMs = partitions.reduce((ms, partition) => ms + msOn(partition, id), 0);
    return { id, busyMs, count: partitions.length, movable: partitions.toSorted((a, b) => msOn(b, id) - msOn(a, id)) };
  });
  const moves: Move[] = [];
  const shift = (partition: number, from: Seat, to: Seat): void => {
    from.movable.splice(from.movable.indexOf(partition), 1);
    from.busyMs -= msOn(partition, from.id);
    from.count--;
    from.gave = true;
    to.busyMs += msOn(partition, to.id);
    to.count++;
    moves.push({ partition, from: from.id, to: to.id });
  };
  const stages: { length: number; longestMs: number }[] = [];
  for (;;) {
    const giver = seats.reduce((busiest, seat) => (seat.busyMs > busiest.busyMs ? seat : busiest));
    stages.push({ length: moves.length, longestMs: giver.busyMs });
    const others = seats.filter((seat) => seat !== giver && !seat.gave);
    const trade =
      bestTrade(giver, singles(giver, others, situation), msOn) ??
      bestTrade(giver, swaps(giver, others, situation), msOn);
    if (!trade) {
      const enough = stages.find(({ longestMs }) => longestMs <= (1 + NEGLIGIBLE) * giver.busyMs);
      return moves.slice(0, enough?.length).sort((a, b) => a.partition - b.partition);
    }
    shift(trade.partition, giver, trade.taker);
    if (trade.back !== undefined) shift(trade.back, trade.taker, giver);
  }
}

function* singles(giver: Seat, others: Seat[], { allows, mostHeld }: Situation): Generator<Trade> {
  const stride = Math.ceil(giver.movable.length / MAX_TRIED);
  const tried = giver.movable.filter((_, i) => i % stride === 0);
  for (const taker of others) {
    if (taker.count >= mostHeld) continue;
    for (const partition of tried) if (allows(partition, taker.id)) yield { partition, taker };
  }
}

function* swaps(giver: Seat, others: Seat[], situation: Situation): Generator<Trade> {
  if (giver.gave || giver.count > MAX_SWAP_PARTITIONS) return;
  const few = others.filter(({ count }) => count <= MAX_SWAP_PARTITIONS);
  for (const trade of singles(giver, few, { ...situation, mostHeld: Infinity })) {
    for (const back of trade.taker.movable) if (situation.allows(back, giver.id)) yield { ...trade, back };
  }
}

/** The trade that leaves the busier of its two evaluators least busy, and of those, the one that spares the taker. */
function bestTrade(giver: Seat, trades: Iterable<Trade>, msOn: Situation['msOn']): Trade | undefined {
  let best: Trade | undefined;
  let [bestMs, bestTakerMs] = [giver.busyMs, 0];
  for (const trade of trades) {
    const { partition, taker, back } = trade;
    const change = (id: EvaluatorId): number => msOn(partition, id) - (back === undefined ? 0 : msOn(back, id));
    const takerMs = taker.busyMs + change(taker.id);
    const ms = Math.max(giver.busyMs - change(giver.id), takerMs);
    if (ms < bestMs || (ms === bestMs && takerMs < bestTakerMs)) [best, bestMs, bestTakerMs] = [trade, ms, takerMs];
  }
  return best;
}
