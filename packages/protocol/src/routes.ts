import { splitOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import type { EvaluatorId } from './ids.js';
import { planSlices } from './slice-routes.js';
import type { Layout, Slicing } from './slice-routes.js';

/** One evaluator's part in a round. It decides where values go, and never how they are combined. */
export interface Route {
  /** Who gets the broadcast from it. */
  children: EvaluatorId[];
  /** The nodes of the reduction tree that it sends away. It combines all others that it comes to hold. */
  sends: [range: Range, to: EvaluatorId][];
  /** With this, large arrays leave a host in slices, and only the rest of a partial follows `sends`. */
  slicing?: Slicing;
}

/** Small values are bound by latency, so they go in few hops. Large ones are bound by each link's bandwidth. */
export interface Routes {
  small: Route;
  large: Route;
}

const SMALL_FAN_OUT = 16;
const LARGE_FAN_OUT = 2;

export function noRoutes(): { routes: Routes; peers: Set<EvaluatorId> } {
  return { routes: { small: { children: [], sends: [] }, large: { children: [], sends: [] } }, peers: new Set() };
}

/** Every evaluator's routes, with the peers that it exchanges frames with. */
export function planRoutes(
  layout: Layout,
  fanOut?: number,
): Map<EvaluatorId, { routes: Routes; peers: Set<EvaluatorId> }> {
  const plans = new Map([...new Set([layout.update, ...layout.owners])].map((id) => [id, noRoutes()]));
  const evaluators = [...plans.keys()];
  const connect = (from: EvaluatorId, to: EvaluatorId): void => {
    plans.get(to)!.peers.add(from);
    plans.get(from)!.peers.add(to);
  };
  for (const size of ['small', 'large'] as const) {
    const link = (from: EvaluatorId, to: EvaluatorId): Route => {
      connect(from, to);
      return plans.get(from)!.routes[size];
    };
    const width = fanOut ?? (size === 'small' ? SMALL_FAN_OUT : LARGE_FAN_OUT);
    // In a chain every host's link carries a large value once, however many hosts there are.
    const hostWidth = fanOut ?? (size === 'small' ? SMALL_FAN_OUT : 1);
    planBroadcast(evaluators, layout, width, hostWidth, (from, to) => link(from, to).children.push(to));
    planReduce(layout, Math.max(2, width), (range, from, to) => link(from, to).sends.push([range, to]));
  }
  // Slices go to more peers than a given fan-out may allow.
  if (fanOut !== undefined) return plans;
  for (const [id, slicing] of planSlices(layout)) {
    plans.get(id)!.routes.large.slicing = slicing;
    for (const [, to] of slicing.sends.flat()) connect(id, to);
    for (const to of slicing.clears) connect(id, to);
  }
  return plans;
}

/** A tree over the hosts' first evaluators, so that a value crosses to each host once, and a tree within each host. */
function planBroadcast(
  evaluators: EvaluatorId[],
  layout: Layout,
  width: number,
  hostWidth: number,
  edge: (from: EvaluatorId, to: EvaluatorId) => void,
): void {
  const hosts = new Map<string, EvaluatorId[]>();
  for (const id of evaluators) {
    const host = layout.hostOf(id);
    if (!hosts.get(host)?.push(id)) hosts.set(host, [id]);
  }
  const groups = [...hosts.values()];
  groups.forEach((group, h) => {
    const remote = groups.slice(h * hostWidth + 1, (h + 1) * hostWidth + 1).map((other) => other[0]!);
    // The other hosts and this host's evaluators share one tree of `width`. The hosts come early, but after one local
    // evaluator (all, in a chain), since only this host's own evaluators can pass the value on to the remaining children.
    const split = width === 1 ? group.length : 2;
    const children = [...group.slice(1, split), ...remote, ...group.slice(split)];
    children.forEach((child, i) => edge(group[Math.floor(i / width)]!, child));
  });
}

interface Piece {
  range: Range;
  holder: EvaluatorId;
}

/** Going up the tree, it has a node's pieces gathered on one evaluator whenever more than `width` would be left. */
function planReduce(
  layout: Layout,
  width: number,
  send: (range: Range, from: EvaluatorId, to: EvaluatorId) => void,
): void {
  const gather = (range: Range, pieces: Piece[], holder: EvaluatorId): Piece[] => {
    for (const piece of pieces) if (piece.holder !== holder) send(piece.range, piece.holder, holder);
    return [{ range, holder }];
  };
  // Within a host, a holder of one piece saves a transfer. Across hosts, the holder of the partition after the split
  // is another evaluator for every node, so no host's link carries more than `width` values each way. It is never the
  // first partition's, whose host has the update evaluator's traffic too.
  const gatherer = (range: Range, pieces: Piece[]): EvaluatorId => {
    const first = pieces[0]!.holder;
    const oneHost = pieces.every(({ holder }) => layout.hostOf(holder) === layout.hostOf(first));
    return oneHost ? first : layout.owners[splitOf(range)]!;
  };
  const piecesOf = (range: Range): Piece[] => {
    const [start, end] = range;
    if (end - start === 1) return [{ range, holder: layout.owners[start]! }];
    const halves: Range[] = [
      [start, splitOf(range)],
      [splitOf(range), end],
    ];
    const sides = halves.map(piecesOf) as [Piece[], Piece[]];
    while (sides[0].length + sides[1].length > width) {
      const side = sides[0].length >= sides[1].length ? 0 : 1;
      sides[side] = gather(halves[side]!, sides[side], gatherer(halves[side]!, sides[side]));
    }
    const pieces = sides.flat();
    return pieces.every(({ holder }) => holder === pieces[0]!.holder) ? [{ range, holder: pieces[0]!.holder }] : pieces;
  };
  const root: Range = [0, layout.owners.length];
  gather(root, piecesOf(root), layout.update);
}
