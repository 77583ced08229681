/** Each block of categories costs a byte a row, and as much time as a column. */
const MAX_BLOCKS = 32;

/** Different values, rising, and how many rows have each. */
export interface Tally {
  readonly values: Float64Array;
  readonly counts: Uint32Array;
}

/** Sorts `given` in place, and counts its values but for NaN. `zeros` are rows that a sparse table has no entry for. */
export function tally(given: Float64Array, zeros = 0): Tally {
  const [values, counts] = [new Float64Array(given.length + 1), new Uint32Array(given.length + 1)];
  let length = 0;
  const add = (value: number, count: number): void => {
    if (length === 0 || value !== values[length - 1]) values[length++] = value;
    counts[length - 1]! += count;
  };
  given.sort();
  let i = 0;
  for (; i < given.length && given[i]! < 0; i++) add(given[i]!, 1);
  if (zeros > 0) add(0, zeros);
  for (; i < given.length && given[i]! >= 0; i++) add(given[i]!, 1);
  return { values: values.subarray(0, length), counts: counts.subarray(0, length) };
}

/**
 * The upper edges of at most `bins` bins of about equal numbers of rows. A value that would fill a bin has one to
 * itself. Edges lie halfway between values, and the last is the largest double.
 */
export function numberCuts({ values, counts }: Tally, bins: number): number[] {
  const rows = counts.reduce((total, count) => total + count, 0);
  const full = rows / bins;
  let [common, otherRows] = [0, rows];
  for (let i = 0; i < counts.length; i++) {
    if (counts[i]! < full) continue;
    common++;
    otherRows -= counts[i]!;
  }
  const cuts: number[] = [];
  for (let i = 0, held = 0; i + 1 < values.length && cuts.length + 1 < bins; i++) {
    if (counts[i]! >= full) common--;
    else held += counts[i]!;
    const free = bins - cuts.length;
    const plenty = values.length - i <= free;
    if (!plenty && counts[i]! < full && counts[i + 1]! < full && held * (free - common) < otherRows) continue;
    const halfway = values[i]! / 2 + values[i + 1]! / 2;
    cuts.push(halfway < values[i + 1]! ? halfway : values[i]!);
    otherRows -= held;
    held = 0;
  }
  return [...cuts, Number.MAX_VALUE];
}

/**
 * The rising codes of the commonest categories, in blocks of `bins`, the commonest block first. Past the first block,
 * one row is too little to go on. The categories that are left count as gaps.
 */
export function categoryCuts({ values, counts }: Tally, bins: number): number[][] {
  const known = [...values.keys()].filter((i) => values[i]! >= 0);
  const commonest = known
    .toSorted((a, b) => counts[b]! - counts[a]!)
    .filter((i, rank) => rank < bins || counts[i]! > 1);
  const blocks = Math.max(1, Math.min(MAX_BLOCKS, Math.ceil(commonest.length / bins)));
  return Array.from({ length: blocks }, (_, block) =>
    commonest
      .slice(block * bins, (block + 1) * bins)
      .toSorted((a, b) => a - b)
      .map((i) => values[i]!),
  );
}
