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
    if (child[1] - child[0] <= range[1] - range[0]) return node;
    node = child;
  }
}

/** Combines siblings as they turn up, in any order, so the arithmetic follows from the partition count alone. */
export class Fold<T> {
  private readonly waiting = new Map<number, T>();

  constructor(
    private readonly count: number,
    private readonly combine: (left: T, right: T) => T,
    /** Offered every finished node. It returns true to take the node out of the fold, and must take the root. */
    private readonly take: (range: Range, value: T) => boolean,
  ) {}

  add(range: Range, value: T): void {
    if (this.take(range, value)) return;
    const parent = parentOf(range, this.count);
    const key = keyOf(parent);
    if (!this.waiting.has(key)) {
      this.waiting.set(key, value);
      return;
    }
    const sibling = this.waiting.get(key) as T;
    this.waiting.delete(key);
    this.add(parent, range[0] === parent[0] ? this.combine(value, sibling) : this.combine(sibling, value));
  }
}
