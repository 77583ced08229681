import type { PlanContext } from '#api';

const MIN_ROWS = 4096;
const MAX_VALUES = 4 * 1024 * 1024;
const MAX_FOR_SMALL_DATA = 8;

/**
 * The count depends on the table's shape alone, since it fixes the order of every sum. A power of two spreads evenly
 * over the usual numbers of cores.
 */
export function partitionCount(rows: number, columns: number, context: PlanContext): number {
  if (context.requested) return context.partitions;
  let count = 1;
  while (count < MAX_FOR_SMALL_DATA && rows >= 2 * count * MIN_ROWS) count *= 2;
  while (rows * columns > count * MAX_VALUES) count *= 2;
  return count;
}
