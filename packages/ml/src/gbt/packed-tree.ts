import { featureNames } from '#data';
import type { GbtResult, Tree } from '#predict';
import type { Binned } from './binned.js';
import { cutsOf } from './binning.js';
import type { Binning } from './binning.js';
import type { Sides } from './sides.js';

/** A finished tree in one array, which a checkpoint copies at once. It speaks of bins, and not yet of values. */
export type PackedTree = Float64Array;

export interface FinishedNode {
  readonly cover: number;
  /** Of a leaf. */
  readonly value: number;
  /** Its children are `left` and `left + 1`. */
  readonly split?: { readonly left: number; readonly gain: number; readonly sides: Sides };
}

/** A leaf is its cover, 0 and its value. A split is its cover, its left child, its gain, its feature and its bins. */
export function packTree(nodes: readonly FinishedNode[]): PackedTree {
  const numbers: number[] = [];
  for (const { cover, value, split } of nodes) {
    numbers.push(cover, split?.left ?? 0, split?.gain ?? value);
    if (!split) continue;
    const { sides } = split;
    if (sides.listed) numbers.push(sides.feature, sides.listed.length, ...sides.listed);
    else numbers.push(sides.feature, sides.last, Number(sides.gapsLeft));
  }
  return Float64Array.from(numbers);
}

function unpackTree(packed: PackedTree, binning: Binning, importance: number[]): Tree {
  const [feature, threshold, missingLeft, left, right, value, cover]: number[][] = [[], [], [], [], [], [], []];
  const tree = { feature, threshold, missingLeft, categories: [], left, right, value, cover } as Tree;
  let at = 0;
  const read = () => packed[at++]!;
  while (at < packed.length) {
    tree.cover.push(read());
    const [child, amount] = [read(), read()];
    const own = child > 0 ? read() : -1;
    const cut = () => cutsOf(binning, own)[read() - 1]!;
    const numeric = binning.categorical[own] === 0;
    tree.feature.push(binning.sources[own] ?? -1);
    tree.threshold.push(numeric ? cut() : 0);
    tree.missingLeft.push(numeric ? read() : 0);
    tree.categories.push(binning.categorical[own] === 1 ? Array.from({ length: read() }, cut) : null);
    tree.left.push(child > 0 ? child : -1);
    tree.right.push(child > 0 ? child + 1 : -1);
    tree.value.push(child > 0 ? 0 : amount);
    if (child > 0) importance[binning.sources[own]!]! += amount;
  }
  return tree;
}

export function assembleModel(
  packed: readonly PackedTree[],
  { schema, binning }: Binned,
  base: number[],
  init: Omit<GbtResult, 'rows'> | undefined,
): Omit<GbtResult, 'rows'> {
  const { columns, naValues, indexBase, label } = schema;
  const numbered = (base: number) => Array.from({ length: schema.featureCount }, (_, j) => `#${j + base}`);
  const features = indexBase === undefined ? featureNames(schema) : numbered(indexBase);
  const importance = features.map((_, j) => init?.importance[j] ?? 0);
  const trees = [...(init?.trees ?? []), ...packed.map((tree) => unpackTree(tree, binning, importance))];
  const optional = Object.entries({ naValues, indexBase, classes: label?.classes }).filter(
    ([, own]) => own !== undefined,
  );
  return { columns, features, ...Object.fromEntries(optional), base: init?.base ?? base, importance, trees };
}
