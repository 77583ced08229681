// A tree while it grows, as plain data for the update function's state.
import type { FinishedNode } from './packed-tree.js';
import type { Closing, Move } from './protocol.js';
import type { Sides } from './sides.js';
import type { Sums } from './split-search.js';

export interface Node extends Sums {
  readonly depth: number;
  /** Its best split. The children are `left` and `left + 1`. */
  split?: { readonly left: number; readonly gain: number; readonly sides: Sides };
  /** Kept until a child's is built, to give the other's by subtraction. */
  histogram?: Float64Array;
  /** The mappers have sent its rows on. */
  moved?: true;
}

/** No nodes yet while its root's histogram is missing. */
export type Sapling = Node[];

/**
 * The nodes that a tree of `leaves` leaves would split, always taking the best gain next, as far as gains are known.
 * Working on all of them at once gives the tree that one split a round would, since a node that drops out of this list
 * never returns.
 */
export function chosenSplits(nodes: Sapling, leaves: number): number[] {
  const known = [...nodes.keys()].filter((id) => nodes[id]!.split);
  if (known.length < leaves) return known;
  const [chosen, waiting]: [number[], number[]] = [[], [0]];
  while (chosen.length < leaves - 1) {
    const id = waiting.pop()!;
    chosen.push(id);
    const { left } = nodes[id]!.split!;
    for (const child of [left, left + 1]) {
      const gain = nodes[child]!.split?.gain;
      if (gain === undefined) continue;
      waiting.splice(waiting.findLastIndex((other) => nodes[other]!.split!.gain < gain) + 1, 0, child);
    }
  }
  return chosen.toSorted((a, b) => a - b);
}

export function moveOf(nodes: Sapling, node: number): Move {
  const { left, sides } = nodes[node]!.split!;
  return { node, left, sides };
}

/** Drops the splits that were not chosen. Rows that went below such a split get the value of its node. */
export function closeTree(nodes: Sapling, output: number, leaves: number, valueOf: (sums: Sums) => number): Closing {
  const chosen = new Set(chosenSplits(nodes, leaves));
  const values = Float64Array.from(nodes, valueOf);
  nodes.forEach(({ split }, id) => split && !chosen.has(id) && values.fill(values[id]!, split.left, split.left + 2));
  const moves = [...chosen].filter((id) => !nodes[id]!.moved).map((id) => moveOf(nodes, id));
  return { output, nodes: nodes.length, moves, values };
}

/** `weights` are those of the rows that ended in each node, as whole numbers. */
export function finishTree(
  nodes: Sapling,
  leaves: number,
  values: Float64Array,
  weights: Float64Array,
  units: { weight: number; gain: number },
): FinishedNode[] {
  for (let id = nodes.length - 1; id >= 0; id--) {
    const left = nodes[id]!.split?.left;
    if (left !== undefined) weights[id]! += weights[left]! + weights[left + 1]!;
  }
  const chosen = new Set(chosenSplits(nodes, leaves));
  const [order, finished]: [number[], FinishedNode[]] = [[0], []];
  for (const id of order) {
    const found = chosen.has(id) ? nodes[id]!.split : undefined;
    const split = found && { left: order.length, gain: found.gain * units.gain, sides: found.sides };
    if (found) order.push(found.left, found.left + 1);
    finished.push({ cover: weights[id]! * units.weight, value: values[id]!, split });
  }
  return finished;
}
