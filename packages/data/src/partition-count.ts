import type { TablePlanContext } from './table.js';

const MIN_ROWS = 4096;
const MAX_VALUES = 4 * 1024 * 1024;
const MAX_FOR_SMALL_DATA = 8;

/**
 * The count depends on the table's shape alone, since it fixes the order of every sum. A power of two spreads evenly
 * over the usual numbers of cores.
 */
export function partitionCount(rows: number, columns: number, context: TablePlanContext): number {
  if (context.requested) return context.partitions;
  let count = 1;
  while (count < MAX_FOR_SMALL_DATA && rows >= 2 * count * MIN_ROWS) count *= 2;
  while (rows * columns > count * MAX_VALUES) count *= 2;
  return count;
}

/** The most places at which a table can be cut. */
export const MAX_MARKS = 32_768;

/** One part's rows. A piece is those that it takes from one file, as plain data. */
export interface Cut<Piece> {
  readonly firstRow: number;
  readonly rows: number;
  readonly pieces: readonly Piece[];
}

/** Every format cuts here, so that the same rows give the same bits in any of them. */
export function cutRows<Piece>(
  rows: number,
  count: number,
  piecesOf: (start: number, end: number) => Piece[],
): Cut<Piece>[] {
  let stride = 1;
  while (rows > stride * MAX_MARKS) stride *= 2;
  const marks = Math.ceil(rows / stride);
  const rowAt = (part: number) => Math.min(rows, Math.ceil((part * marks) / count) * stride);
  return Array.from({ length: count }, (_, part) => {
    const [start, end] = [rowAt(part), rowAt(part + 1)];
    return { firstRow: start, rows: end - start, pieces: piecesOf(start, end) };
  });
}
