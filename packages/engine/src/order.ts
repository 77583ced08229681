import { assert } from '#api/assert.js';

/** A node of the reduction tree: the partitions from `start` up to, but without, `end`. */
export type Range = readonly [start: number, end: number];

/** Where a range of two or more partitions splits: after the largest power of two below its length. */
export function splitOf(range: Range): number {
  return range[0] + (1 << (31 - Math.clz32(range[1] - range[0] - 1)));
}

export function keyOf(range: Range): number {
  return range[0] * 0x100_0000 + range[1];
}

/** The node directly above `range`, in the tree over `count` partitions. */
function parentOf(range: Range, count: number): Range {
  let node: Range = [0, count];
  for (;;) {
    const split = splitOf(node);
    const child: Range = range[0] < split ? [node[0], split] : [split, node[1]];
    if (child[1] - child[0] <= range[1] - range[0]) {
      assert(child[0] === range[0] && child[1] === range[1], 'a range is a node of the reduction tree');
      return node;
    }
    node = child;
  }
}

/** Combines siblings as they turn up, in any order, so the arithmetic follows from the partition count alone. */
export class Fold<T> {
  private readonly waiting = new Map<number, { isLeft: boolean; value: T }>();

  constructor(
    private readonly count: number,
    private readonly combine: (left: T, right: T) => T,
    /** Offered every finished node. It returns true to take the node out of the fold, and must take the root. */
    private readonly take: (range: Range, value: T) => boolean,
  ) {}

  add(range: Range, value: T): void {
    if (this.take(range, value)) return;
    assert(range[1] - range[0] < this.count, 'the root is taken');
    const parent = parentOf(range, this.count);
    const key = keyOf(parent);
    const isLeft = range[0] === parent[0];
    const sibling = this.waiting.get(key);
    if (!sibling) return void this.waiting.set(key, { isLeft, value });
    assert(sibling.isLeft !== isLeft, 'a node is not combined with itself');
    this.waiting.delete(key);
    this.add(parent, isLeft ? this.combine(value, sibling.value) : this.combine(sibling.value, value));
  }
}
