import { InputError } from '#api';
import type { GbtResult, Tree } from '#predict';
import { ownersOf } from '#predict/kinds/gbt.js';
import type { Rows } from '#predict/rows.js';
import { depthOf } from '#predict/tree.js';
import { quadrature } from './quadrature.js';
import type { Quadrature } from './quadrature.js';

/** It bounds the recursion, and a row's work for each node. */
const MAX_DEPTH = 1000;
/** A branch with less of the training weight counts for nothing, and dividing by its share would overflow. */
const NEGLIGIBLE = 1e-150;

interface Walked extends Tree {
  /** For each node its part of its parent's training weight. */
  readonly share: Float64Array;
  readonly sets: readonly (Set<number> | null)[];
  /** The tree's answer when no column is known. */
  readonly mean: number;
}

/**
 * Each column's Shapley value, where a split on an unknown column is followed both ways by its training weights: the
 * values of path-dependent TreeSHAP.
 *
 * On the path to a leaf, let `share` be the product of the weights' shares at a column's splits, and `taken` be 1 if
 * the row goes that way at all of them. The leaf gives the column value × (taken - share) × the integral over t from 0
 * to 1 of the other columns' factors (1 - t) × share + t × taken. The product is a polynomial, so a few points of t
 * give the integral exactly, and one walk adds it up for all leaves.
 */
export class TreeShap {
  readonly columns: readonly string[];
  readonly base: number[];
  private readonly trees: readonly Walked[];
  private readonly owners: Int32Array;
  private readonly rule: Quadrature;
  private readonly row: Float64Array;
  private readonly contributions: Float64Array;
  /** By column, for the path in hand. */
  private readonly shares: Float64Array;
  private readonly taken: Uint8Array;
  /** By depth and point: the product of the path's factors, and the sum of value × product over the leaves below. */
  private readonly products: Float64Array;
  private readonly sums: Float64Array;

  constructor(result: GbtResult) {
    this.columns = result.columns.length > 0 ? result.columns.map(({ name }) => name) : result.features;
    this.trees = result.trees.map(toWalked);
    this.base = [...result.base];
    this.trees.forEach(({ mean }, t) => (this.base[t % this.base.length]! += mean));
    const depth = this.trees.reduce((most, tree) => Math.max(most, depthOf(tree)), 1);
    if (depth > MAX_DEPTH) {
      throw new InputError(`a tree has depth ${depth}, and --explain takes at most ${MAX_DEPTH}; train with a --depth`);
    }
    const width = this.columns.length;
    this.owners = Int32Array.from(ownersOf(result));
    this.rule = quadrature(Math.ceil(Math.min(depth, width) / 2));
    this.row = new Float64Array(result.features.length);
    this.contributions = new Float64Array(width);
    this.shares = new Float64Array(width).fill(1);
    this.taken = new Uint8Array(width).fill(1);
    this.products = new Float64Array((depth + 1) * this.rule.points.length).fill(1);
    this.sums = new Float64Array(this.products.length);
  }

  explain({ values, offsets, indices }: Rows, row: number, output: number): Float64Array {
    const { length } = this.row;
    if (offsets) {
      this.row.fill(0);
      for (let e = offsets[row]!; e < offsets[row + 1]!; e++) this.row[indices![e]!] = values[e]!;
    } else this.row.set(values.subarray(row * length, (row + 1) * length));
    this.contributions.fill(0);
    for (let t = output; t < this.trees.length; t += this.base.length) this.visit(this.trees[t]!, 0, 0);
    return this.contributions;
  }

  /** Reads `products` and writes `sums`, from `at` on. */
  private visit(tree: Walked, node: number, at: number): void {
    const { products, sums, shares, taken } = this;
    const { points, weights } = this.rule;
    const count = points.length;
    const feature = tree.feature[node]!;
    for (let q = at; q < at + count; q++) sums[q] = feature < 0 ? tree.value[node]! * products[q]! : 0;
    if (feature < 0) return;

    const value = this.row[feature]!;
    const goesLeft =
      tree.sets[node]?.has(value) ??
      (Number.isNaN(value) ? tree.missingLeft[node] === 1 : value <= tree.threshold[node]!);
    const column = this.owners[feature]!;
    const [shareAbove, takenAbove] = [shares[column]!, taken[column]!];
    for (let side = 0; side < 2; side++) {
      const child = side === 0 ? tree.left[node]! : tree.right[node]!;
      const share = (shares[column] = shareAbove * tree.share[child]!);
      const isTaken = (taken[column] = goesLeft === (side === 0) ? takenAbove : 0);
      if (!isTaken && share < NEGLIGIBLE) continue;
      for (let q = 0; q < count; q++) {
        const t = points[q]!;
        products[at + count + q] = (products[at + q]! * factor(share, isTaken, t)) / factor(shareAbove, takenAbove, t);
      }
      this.visit(tree, child, at + count);
      // A split above on the same column counts these leaves too, with its own figures. That is taken back here.
      let total = 0;
      for (let q = 0; q < count; q++) {
        const t = points[q]!;
        const gain =
          (isTaken - share) / factor(share, isTaken, t) - (takenAbove - shareAbove) / factor(shareAbove, takenAbove, t);
        total += weights[q]! * sums[at + count + q]! * gain;
        sums[at + q]! += sums[at + count + q]!;
      }
      this.contributions[column]! += total;
    }
    shares[column] = shareAbove;
    taken[column] = takenAbove;
  }
}

function factor(share: number, taken: number, t: number): number {
  return (1 - t) * share + t * taken;
}

function toWalked(tree: Tree): Walked {
  const { feature, left, right, cover } = tree;
  const share = new Float64Array(feature.length);
  const means = Float64Array.from(tree.value);
  for (let node = feature.length - 1; node >= 0; node--) {
    if (feature[node]! < 0) continue;
    const [a, b] = [left[node]!, right[node]!];
    const whole = cover[a]! + cover[b]!;
    const isWeighed = whole > 0 && whole < Infinity;
    share[a] = isWeighed ? cover[a]! / whole : 0.5;
    share[b] = isWeighed ? cover[b]! / whole : 0.5;
    means[node] = share[a] * means[a]! + share[b] * means[b]!;
  }
  return {
    ...tree,
    share,
    sets: tree.categories.map((set) => set && new Set(set)),
    mean: means[0]!,
  };
}
