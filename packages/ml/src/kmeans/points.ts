import { rowOf, rowsOf, stack } from '../matrix.js';
import type { Design } from '../table/design.js';

/**
 * Row after row. Rows drawn from sparse data hold only the `columns` that one of them uses, since a hundred candidates
 * of a million features each would take most of a gigabyte.
 */
export interface Points {
  readonly values: Float64Array;
  /** Rising, and never empty. Without them, a row has every feature. */
  readonly columns?: Uint32Array | undefined;
}

function union(...lists: Uint32Array[]): Uint32Array {
  return Uint32Array.from(new Set([0, ...lists.flatMap((list) => [...list])])).sort();
}

function placesOf(columns: Uint32Array): Map<number, number> {
  return new Map(Array.from(columns, (column, place) => [column, place]));
}

export function pickPoints(design: Design, rows: readonly number[]): Points {
  if (design.kind === 'dense') return { values: stack(rows.map((row) => rowOf(design.values, row, design.dims))) };
  const { offsets, indices } = design;
  const columns = union(...rows.map((row) => indices.subarray(offsets[row], offsets[row + 1])));
  const [places, values] = [placesOf(columns), new Float64Array(rows.length * columns.length)];
  rows.forEach((row, i) => {
    for (let e = offsets[row]!; e < offsets[row + 1]!; e++)
      values[i * columns.length + places.get(indices[e]!)!] = design.values[e]!;
  });
  return { values, columns };
}

/** The points' rows over `wanted`, which includes their columns, or else over all `dims` features. */
export function widen({ values, columns }: Points, dims: number, wanted?: Uint32Array): Float64Array[] {
  if (!columns) return rowsOf(values, dims);
  const places = wanted && placesOf(wanted);
  const targets = places ? columns.map((column) => places.get(column)!) : columns;
  return rowsOf(values, columns.length).map((row) => {
    const wide = new Float64Array(wanted?.length ?? dims);
    row.forEach((value, j) => (wide[targets[j]!] = value));
    return wide;
  });
}

/** The points of both sets, or those of their rows that `choose` returns. */
export function joinPoints(
  left: Points,
  right: Points,
  dims: number,
  choose: (rows: Float64Array[]) => Float64Array[],
): Points {
  const sets = [left, right].filter(({ values }) => values.length > 0);
  const all = sets.every(({ columns }) => columns) ? union(...sets.map(({ columns }) => columns!)) : undefined;
  const rows = choose(sets.flatMap((points) => widen(points, dims, all)));
  if (!all) return { values: stack(rows) };
  const used = [...all.keys()].filter((j) => j === 0 || rows.some((row) => row[j] !== 0));
  return {
    values: stack(rows.map((row) => used.map((j) => row[j]!))),
    columns: Uint32Array.from(used, (j) => all[j]!),
  };
}
