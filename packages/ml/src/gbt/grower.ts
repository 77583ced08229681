import assert from 'node:assert';
import type { BinLayout } from './binning.js';
import { BIN_SUMS, MAX_MARKS, MAX_NODES, histogramsPerRound } from './kernel.js';
import type { Move, Step } from './protocol.js';
import { chosenSplits, moveOf } from './sapling.js';
import type { Node, Sapling } from './sapling.js';
import { difference, findSplit, range, sumBins } from './split-search.js';
import type { Limits } from './split-search.js';

export interface Rules extends Limits {
  readonly layout: BinLayout;
  readonly depth: number;
  readonly leaves: number;
  /** The features that an output's tree may split on. */
  readonly featuresOf: (output: number) => Iterable<number>;
}

/** Grows the trees of all outputs side by side, changing them in place. */
export class Grower {
  private readonly bins: number;

  constructor(
    private readonly saplings: Sapling[],
    private readonly rules: Rules,
  ) {
    this.bins = rules.layout.starts.at(-1)!;
  }

  /** Takes in the histograms that the steps asked for. */
  accept(steps: readonly Step[], histograms: Float64Array): void {
    let end = 0;
    const take = () => histograms.subarray(end, (end += BIN_SUMS * this.bins));
    for (const { output, moves } of steps) {
      const nodes = this.saplings[output]!;
      const features = this.rules.featuresOf(output);
      if (moves.length === 0) {
        const histogram = take();
        nodes.push({ ...sumBins(histogram, 0, range(0, this.rules.layout.starts[1]!)), depth: 0 });
        this.search(nodes, 0, histogram, features);
      }
      for (const { node, left, build } of moves) {
        const [parent, built] = [nodes[node]!, take()];
        const rest = subtract(parent.histogram!, built);
        delete parent.histogram;
        parent.moved = true;
        for (const child of [left, left + 1]) this.search(nodes, child, child === build ? built : rest, features);
      }
    }
    assert(end === histograms.length, 'each histogram was asked for');
  }

  /** The next round's steps, or none if the trees are grown. Deep nodes go first, so that few histograms wait. */
  plan(): Step[] {
    const waiting = this.saplings.flatMap((nodes, output) => {
      if (nodes.length === 0) return [{ output, id: -1, depth: -1 }];
      const chosen = new Set(chosenSplits(nodes, this.rules.leaves));
      nodes.forEach((node, id) => node.histogram && !chosen.has(id) && delete node.histogram);
      const open = [...chosen].filter((id) => nodes[id]!.histogram).slice(-MAX_MARKS);
      return open.map((id) => ({ output, id, depth: nodes[id]!.depth }));
    });
    const steps = new Map<number, Step>();
    for (const { output, id } of waiting
      .toSorted((a, b) => b.depth - a.depth)
      .slice(0, histogramsPerRound(this.bins))) {
      const nodes = this.saplings[output]!;
      if (!steps.has(output)) steps.set(output, { output, nodes: nodes.length, moves: [] });
      if (id >= 0) steps.get(output)!.moves.push(withSmallerChild(nodes, moveOf(nodes, id)));
    }
    return [...steps.values()];
  }

  private search(nodes: Sapling, id: number, histogram: Float64Array, features: Iterable<number>): void {
    const node = nodes[id]!;
    if (!this.maySplit(node) || nodes.length + 2 > MAX_NODES) return;
    const found = findSplit(histogram, node, this.rules.layout, features, this.rules);
    if (!found) return;
    node.split = { left: nodes.length, gain: found.gain, sides: found.sides };
    const children = [found.left, difference(node, found.left)].map((sums) => ({ ...sums, depth: node.depth + 1 }));
    nodes.push(...children);
    if (children.some((child) => this.maySplit(child))) node.histogram = histogram;
  }

  private maySplit({ depth, rows }: Node): boolean {
    return depth < this.rules.depth && rows >= 2 * this.rules.leastRows;
  }
}

function withSmallerChild(nodes: Sapling, move: Move): Move {
  return { ...move, build: move.left + Number(nodes[move.left + 1]!.rows < nodes[move.left]!.rows) };
}

function subtract(whole: Float64Array, part: Float64Array): Float64Array {
  for (let i = 0; i < whole.length; i += BIN_SUMS) {
    whole[i]! -= part[i]!;
    whole[i + 1]! -= part[i + 1]!;
    whole[i + 2]! -= part[i + 2]!;
  }
  return whole;
}
