/** Different values, rising, and how many rows have each. */
export interface Tally {
  readonly values: number[];
  readonly counts: number[];
}

/** Sorts `values` in place, and counts them but for NaN. `zeros` are rows that a sparse table has no entry for. */
export function tally(values: Float64Array, zeros = 0): Tally {
  const found: Tally = { values: [], counts: [] };
  const add = (value: number, count: number): void => {
    if (value === found.values.at(-1)) found.counts[found.counts.length - 1]! += count;
    else {
      found.values.push(value);
      found.counts.push(count);
    }
  };
  values.sort();
  let i = 0;
  for (; values[i]! < 0; i++) add(values[i]!, 1);
  if (zeros > 0) add(0, zeros);
  for (; values[i]! >= 0; i++) add(values[i]!, 1);
  return found;
}

/**
 * The upper edges of at most `bins` bins of about equal numbers of rows. A value that would fill a bin has one to
 * itself. Edges lie halfway between values, and the last is the largest double.
 */
export function numberCuts({ values, counts }: Tally, bins: number): number[] {
  const full = counts.reduce((rows, count) => rows + count, 0) / bins;
  let common = counts.filter((count) => count >= full).length;
  let otherRows = counts.reduce((rows, count) => (count < full ? rows + count : rows), 0);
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

/** The rising codes of the `bins` commonest categories. The others count as gaps. */
export function categoryCuts({ values, counts }: Tally, bins: number): number[] {
  const known = [...values.keys()].filter((i) => values[i]! >= 0);
  const commonest = known.toSorted((a, b) => counts[b]! - counts[a]!).slice(0, bins);
  return commonest.toSorted((a, b) => a - b).map((i) => values[i]!);
}
