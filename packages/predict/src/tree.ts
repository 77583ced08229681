import type { TableColumn } from '#cells';
import { NOT_NEGATIVE, NUMBERS, brokenRule, listOf, wholeNumber } from './rules.js';

/**
 * One tree of a `gbt` model. Each list has an item for each node. Node 0 is the root, and a node comes after its
 * parent.
 */
export interface Tree {
  /** -1 at a leaf. */
  feature: number[];
  /** A number up to this goes left. */
  threshold: number[];
  /** 1 if a missing number goes left, otherwise 0. */
  missingLeft: number[];
  /** At a split of categories, the codes that go left. Other codes, gaps and unseen categories go right. */
  categories: (number[] | null)[];
  left: number[];
  right: number[];
  /** What a leaf adds to the score. */
  value: number[];
  /** The weight of the training rows that came this way. */
  cover: number[];
}

const LINKS = listOf(wholeNumber(-1));
const CODES = listOf(wholeNumber(0));
const FIELDS = {
  feature: LINKS,
  threshold: NUMBERS,
  missingLeft: listOf({ expected: '0 or 1', accepts: (value) => value === 0 || value === 1 }),
  categories: listOf({ expected: 'null or a list of codes', accepts: (set) => set === null || CODES.accepts(set) }),
  left: LINKS,
  right: LINKS,
  value: NUMBERS,
  cover: listOf(NOT_NEGATIVE),
};

/**
 * What is wrong with a tree that came from a file. One that passes has no cycle and no shared branch, so that every walk
 * ends, and visits no node twice. `columns` has each feature's column.
 */
export function treeFault(tree: Tree, columns: readonly (TableColumn | undefined)[]): string | undefined {
  const broken = brokenRule(FIELDS, tree);
  if (broken) return broken;
  const size = tree.feature.length;
  if (size === 0 || Object.keys(FIELDS).some((name) => tree[name as keyof Tree].length !== size)) {
    return 'its lists must have one length, of 1 or more';
  }
  const hasParent = new Uint8Array(size);
  for (let node = 0; node < size; node++) {
    const feature = tree.feature[node]!;
    if (node > 0 && !hasParent[node]) return `node ${node} has no parent`;
    if (feature < 0) continue;
    if (feature >= columns.length) return `node ${node} splits on feature ${feature}, but there are ${columns.length}`;
    for (const child of [tree.left[node]!, tree.right[node]!]) {
      if (child <= node || child >= size || hasParent[child]) {
        return `node ${node} leads to node ${child}, but a child must be a later node, with no other parent`;
      }
      hasParent[child] = 1;
    }
    const [set, known] = [tree.categories[node], columns[feature]?.categories];
    if (known ? !set || tree.missingLeft[node] || set.some((code) => code >= known.length) : set) {
      return `node ${node} does not split by the categories that its column has`;
    }
  }
  return undefined;
}

/** The most splits on the way to a leaf. */
export function depthOf({ feature, left, right }: Tree): number {
  const depths = new Int32Array(feature.length);
  for (let node = feature.length - 1; node >= 0; node--) {
    if (feature[node]! >= 0) depths[node] = 1 + Math.max(depths[left[node]!]!, depths[right[node]!]!);
  }
  return depths[0]!;
}
