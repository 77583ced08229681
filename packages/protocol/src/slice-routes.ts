import { splitOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { SLICES } from '#engine/slices.js';
import type { EvaluatorId } from './ids.js';

export interface Layout {
  update: EvaluatorId;
  /** The holder of each partition. */
  owners: readonly EvaluatorId[];
  hostOf(evaluator: EvaluatorId): string;
}

/** One evaluator's part in reducing large arrays between hosts, slice by slice. */
export interface Slicing {
  /** The nodes of the reduction tree whose partials it cuts into slices. */
  cuts: Range[];
  /** For each slice, the nodes that it sends away. */
  sends: [range: Range, to: EvaluatorId][][];
  /**
   * Whether it holds its slices back until a `clear` frame comes. Mappers on the update evaluator's host get a large
   * input first, and their slices would take half of the link by which that input is still leaving the host.
   */
  waits: boolean;
  /** The waiting evaluators to which it sends `clear`, once it has the input. */
  clears: EvaluatorId[];
}

/**
 * The largest nodes that lie on one host are cut, by the holder of their first partition. Each node above them is
 * combined where one of its halves is, and that choice differs from slice to slice, so that every host's link carries
 * about one value each way. With hosts that hold equal runs of partitions, this is recursive halving: a host has a few
 * peers for each level of the tree, and the update evaluator one for each slice. Empty if there is nothing to share.
 */
export function planSlices(layout: Layout): Map<EvaluatorId, Slicing> {
  const { update, owners } = layout;
  const plans = new Map<EvaluatorId, Slicing>();
  const hosts = owners.map((id) => layout.hostOf(id));
  const home = layout.hostOf(update);
  if (owners.length === 1 || hosts.every((host) => host === home)) return plans;
  for (const id of new Set([update, ...owners])) {
    plans.set(id, { cuts: [], sends: Array.from({ length: SLICES }, () => []), waits: false, clears: [] });
  }
  const loads = new Loads(layout);
  const send = (slice: number, range: Range, from: EvaluatorId, to: EvaluatorId): void => {
    if (from !== to) plans.get(from)!.sends[slice]!.push([range, to]);
  };
  const soleHostOf = ([start, end]: Range): string | undefined =>
    hosts.slice(start, end).every((host) => host === hosts[start]) ? hosts[start] : undefined;

  /** Who holds each slice of a node. `nextHost` is the host that has the whole of its sibling, if one has. */
  const place = (range: Range, nextHost?: string): EvaluatorId[] => {
    const [start, end] = range;
    const isRoot = end - start === owners.length;
    if (!isRoot && soleHostOf(range) !== undefined) {
      plans.get(owners[start]!)!.cuts.push(range);
      return Array.from({ length: SLICES }, () => owners[start]!);
    }
    const left: Range = [start, splitOf(range)];
    const right: Range = [splitOf(range), end];
    const [lefts, rights] = [place(left, soleHostOf(right)), place(right, soleHostOf(left))];
    return lefts.map((a, slice) => {
      const b = rights[slice]!;
      const isHome = isRoot && [a, b].some((id) => layout.hostOf(id) === home);
      const holder = isHome ? update : loads.meet(a, b, nextHost);
      send(slice, left, a, holder);
      send(slice, right, b, holder);
      return holder;
    });
  };
  const root: Range = [0, owners.length];
  place(root).forEach((holder, slice) => send(slice, root, holder, update));
  // The next host in the broadcast's chain is that of the first partition that lies elsewhere.
  const next = plans.get(owners[hosts.findIndex((host) => host !== home)]!)!;
  for (const [id, plan] of plans) {
    plan.waits = plan.cuts.length > 0 && layout.hostOf(id) === home;
    if (plan.waits) next.clears.push(id);
  }
  return plans;
}

/** How many slices each host receives, in the part of the plan that is made so far. */
class Loads {
  private readonly received = new Map<string, number>();

  constructor(private readonly layout: Layout) {
    // The whole total comes this way in the end.
    this.received.set(layout.hostOf(layout.update), SLICES);
  }

  /** Which of two holders takes the other's slice. One on `nextHost` is preferred, as the next operand is there too. */
  meet(a: EvaluatorId, b: EvaluatorId, nextHost?: string): EvaluatorId {
    const [hostA, hostB] = [this.layout.hostOf(a), this.layout.hostOf(b)];
    if (hostA === hostB) return a;
    const costOf = (host: string): number => (this.received.get(host) ?? 0) - (host === nextHost ? SLICES : 0);
    const atA = costOf(hostA) < costOf(hostB);
    const to = atA ? hostA : hostB;
    this.received.set(to, (this.received.get(to) ?? 0) + 1);
    return atA ? a : b;
  }
}
