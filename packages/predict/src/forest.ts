import type { Rows } from './rows.js';
import { depthOf } from './tree.js';
import type { Tree } from './tree.js';

/** So many trees are walked at once, so that the processor has work while it waits for one's next node. */
const LANES = 4;
/** Codes below this are looked up in a bit set, and the rest in a `Set`. */
const LOW_CODES = 256;
const WORDS = LOW_CODES / 32;

/**
 * Trees laid out for walking without branches, which the processor could not foresee. A node's right child follows its
 * left one, so a comparison's outcome is added to a position. A leaf leads to itself. Each feature has two slots, in
 * which a gap is -Infinity or Infinity, so a node needs no test for one.
 */
export class Forest {
  /** For each node its slot, and its left child. */
  private readonly links: Int32Array;
  /** NaN at a split of categories. */
  private readonly thresholds: Float64Array;
  /** A leaf's value, or the position of a split's set. */
  private readonly values: Float64Array;
  private readonly roots: Int32Array;
  /** For each group of lanes, the depth of its deepest tree. */
  private readonly depths: Int32Array;
  private readonly bits: Int32Array;
  private readonly sets: Set<number>[] = [];
  /** The features that some tree splits on. */
  private readonly used: Int32Array;
  /** For each feature its first slot. Those that are not used share one pair. */
  private readonly slotOf: Int32Array;
  private readonly slots: Float64Array;

  constructor(
    private readonly base: readonly number[],
    trees: readonly Tree[],
    private readonly featureCount: number,
  ) {
    this.used = Int32Array.from(new Set(trees.flatMap(({ feature }) => feature.filter((j) => j >= 0))));
    this.slotOf = new Int32Array(featureCount);
    this.used.forEach((feature, i) => (this.slotOf[feature] = 2 * i + 2));
    this.slots = new Float64Array(2 * this.used.length + 2);

    // Node 0 is a leaf, on which the lanes past the last tree idle.
    const size = trees.reduce((nodes, { feature }) => nodes + feature.length, 1);
    this.links = new Int32Array(2 * size);
    this.thresholds = new Float64Array(size).fill(Infinity);
    this.values = new Float64Array(size);
    this.roots = new Int32Array(trees.length + LANES);
    this.depths = new Int32Array(Math.ceil(trees.length / LANES));
    let root = 1;
    trees.forEach((tree, t) => {
      this.lay(tree, (this.roots[t] = root));
      const group = Math.floor(t / LANES);
      this.depths[group] = Math.max(this.depths[group]!, depthOf(tree));
      root += tree.feature.length;
    });
    this.bits = new Int32Array(WORDS * this.sets.length);
    this.sets.forEach((set, s) => {
      for (const code of set) if (code < LOW_CODES) this.bits[WORDS * s + (code >> 5)]! |= 1 << code;
    });
  }

  /** The base plus the leaves, added in the order of the trees. */
  score(table: Rows): Float64Array {
    const outputs = this.base.length;
    const scores = new Float64Array(table.rows * outputs);
    for (let row = 0; row < table.rows; row++) {
      for (let k = 0; k < outputs; k++) scores[row * outputs + k] = this.base[k]!;
      this.fillSlots(table, row);
      this.walk(scores, row * outputs);
    }
    return scores;
  }

  private lay(tree: Tree, root: number): void {
    const order = [0];
    for (let i = 0; i < order.length; i++) {
      const [node, at] = [order[i]!, root + i];
      const [feature, set] = [tree.feature[node]!, tree.categories[node]];
      if (feature < 0) {
        this.links[2 * at + 1] = at;
        this.values[at] = tree.value[node]!;
        continue;
      }
      this.links[2 * at] = this.slotOf[feature]! + 1 - tree.missingLeft[node]!;
      this.links[2 * at + 1] = root + order.length;
      this.thresholds[at] = set ? NaN : tree.threshold[node]!;
      if (set) this.values[at] = this.sets.push(new Set(set)) - 1;
      order.push(tree.left[node]!, tree.right[node]!);
    }
  }

  private fillSlots({ values, offsets, indices }: Rows, row: number): void {
    const { slots, used } = this;
    if (offsets) {
      slots.fill(0);
      for (let e = offsets[row]!; e < offsets[row + 1]!; e++) this.put(this.slotOf[indices![e]!]!, values[e]!);
    } else {
      for (let i = 0; i < used.length; i++) this.put(2 * i + 2, values[row * this.featureCount + used[i]!]!);
    }
  }

  private put(slot: number, value: number): void {
    const isGap = Number.isNaN(value);
    this.slots[slot] = isGap ? -Infinity : value;
    this.slots[slot + 1] = isGap ? Infinity : value;
  }

  private walk(scores: Float64Array, start: number): void {
    const { roots, depths, links, thresholds, values, slots } = this;
    const outputs = this.base.length;
    for (let group = 0, k = 0; group < depths.length; group++) {
      let a = roots[LANES * group]!;
      let b = roots[LANES * group + 1]!;
      let c = roots[LANES * group + 2]!;
      let d = roots[LANES * group + 3]!;
      // A step from a split leads to a later node, so the sum stands still once all are at leaves.
      for (let steps = depths[group]!, before = 0; steps > 0 && before !== ((a + b + c + d) | 0); steps--) {
        before = (a + b + c + d) | 0;
        a = this.step(a, links, thresholds, slots);
        b = this.step(b, links, thresholds, slots);
        c = this.step(c, links, thresholds, slots);
        d = this.step(d, links, thresholds, slots);
      }
      scores[start + k]! += values[a]!;
      if (++k === outputs) k = 0;
      scores[start + k]! += values[b]!;
      if (++k === outputs) k = 0;
      scores[start + k]! += values[c]!;
      if (++k === outputs) k = 0;
      scores[start + k]! += values[d]!;
      if (++k === outputs) k = 0;
    }
  }

  /** The arrays come as arguments, so that V8 loads them once for the whole walk. */
  private step(node: number, links: Int32Array, thresholds: Float64Array, slots: Float64Array): number {
    const value = slots[links[node << 1]!]!;
    const threshold = thresholds[node]!;
    return (links[(node << 1) | 1]! + (Number.isNaN(threshold) ? this.lacks(node, value) : +(value > threshold))) | 0;
  }

  /** 0 if the node's set has the code, otherwise 1. */
  private lacks(node: number, code: number): number {
    const set = this.values[node]! | 0;
    if (code >= 0 && code < LOW_CODES) return ~(this.bits[WORDS * set + (code >> 5)]! >> code) & 1;
    return Number(!this.sets[set]!.has(code));
  }
}
