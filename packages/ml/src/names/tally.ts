import { NameIndex } from '#data';

/** Some counts for each name of a packed list. */
export interface Tally<Count extends string> {
  names: Uint8Array;
  counts: Record<Count, Float64Array>;
}

/** Names keep the order in which the data first has them, so their numbers do not depend on the partitions. */
export function mergeTallies<Count extends string>(left: Tally<Count>, right: Tally<Count>): Tally<Count> {
  const index = new NameIndex();
  index.addAll(left.names);
  const places = index.addAll(right.names);
  const counts = { ...left.counts };
  for (const count of Object.keys(counts) as Count[]) {
    const [sums, added] = [new Float64Array(index.size), right.counts[count]];
    sums.set(left.counts[count]);
    for (let i = 0; i < places.length; i++) sums[places[i]!]! += added[i]!;
    counts[count] = sums;
  }
  return { names: index.pack(), counts };
}

/** How often each of the `size` positions occurs, or with `weights` the sum of its weights. */
export function occurrences(positions: Uint32Array, size: number, weights?: Float64Array): Float64Array {
  const counts = new Float64Array(size);
  for (let i = 0; i < positions.length; i++) counts[positions[i]!]! += weights ? weights[i]! : 1;
  return counts;
}

export function countNames(packed: Uint8Array): number {
  let count = 0;
  for (let i = 0; i < packed.length; i++) if (packed[i] === 10) count++;
  return count;
}

/** For each of a partition's names, its position among `all`, or -1. */
export function placeNames(own: Uint8Array, all: Uint8Array): Int32Array {
  const index = new NameIndex();
  const places = index.addAll(own).fill(-1);
  const found = index.findAll(all);
  for (let place = 0; place < found.length; place++) if (found[place]! >= 0) places[found[place]!] = place;
  return places;
}
