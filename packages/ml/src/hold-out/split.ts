import type { MapContext, Metrics } from '#api';

/** What an algorithm must offer for `validateFraction` and `folds`. */
export interface Splitter {
  /** How many training rows the partition has. */
  rows(context: MapContext<never, never>): number;
  /** The partition's data as if the rows marked 1 had come from `validate`. It leaves the loaded data unchanged. */
  split(context: MapContext<never, never>, heldOut: Uint8Array): unknown;
  /**
   * For parameters that need held-out rows, such as early stopping, which the fit on all rows has not. It returns a
   * function from each fold's last metrics to the parameters that this fit takes in their place.
   */
  refit?(params: never): ((folds: readonly Metrics[]) => object) | undefined;
}

/** All rows are shuffled, and those that land from `from` up to `to` are held out. */
export interface Split {
  /** Chooses the shuffle. */
  key: number;
  /** The position of each partition's first row, and then the count of all rows. */
  starts: Float64Array;
  from: number;
  to: number;
}

const SHUFFLE_ROUNDS = 6;
const LEAST_HALF_BITS = 4;

/** 1 for each row of the partition that is held out. It depends on the row's position, not on the partitions. */
export function heldOutRows({ key, starts, from, to }: Split, partition: number): Uint8Array {
  const [first, rows] = [starts[partition]!, starts.at(-1)!];
  let halfBits = LEAST_HALF_BITS;
  while ((1 << halfBits) * (1 << halfBits) < rows) halfBits++;
  return new Uint8Array(starts[partition + 1]! - first).map((_, row) => {
    let place = first + row;
    // Stepping on from a place past the last row keeps it a permutation of the rows.
    do place = permute(place, halfBits, key);
    while (place >= rows);
    return Number(place >= from && place < to);
  });
}

/** A Feistel network, which shuffles with no table. */
function permute(place: number, halfBits: number, key: number): number {
  const size = 1 << halfBits;
  let left = Math.floor(place / size);
  let right = place - left * size;
  for (let round = 1; round <= SHUFFLE_ROUNDS; round++) {
    let hash = Math.imul(right ^ (key + Math.imul(round, 0x9e37_79b9)), 0x85eb_ca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2_ae35);
    const mixed = left ^ (hash >>> (32 - halfBits));
    left = right;
    right = mixed;
  }
  return left * size + right;
}
