/**
 * Shares the partitions evenly among evaluators that hold `held` now. Each gives up only its surplus, and what is free
 * is dealt out in runs of neighbours, which are combined without travelling.
 */
export function rebalance(partitions: number, held: readonly (readonly number[])[]): number[][] {
  const sizes = held.map(() => Math.floor(partitions / held.length));
  const fullestFirst = [...held.keys()].sort((a, b) => held[b]!.length - held[a]!.length);
  for (const i of fullestFirst.slice(0, partitions % held.length)) sizes[i]!++;

  const kept = held.map((own, i) => own.slice(0, sizes[i]));
  const taken = new Set(kept.flat());
  const free = Array.from({ length: partitions }, (_, i) => i).filter((partition) => !taken.has(partition));
  let dealt = 0;
  return kept.map((own, i) => [...own, ...free.slice(dealt, (dealt += sizes[i]! - own.length))].sort((a, b) => a - b));
}
