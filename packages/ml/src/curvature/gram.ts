import { BLOCK_ROWS } from '../blocks/kernel.js';
import { Panel } from '../blocks/panel.js';
import { copyRow, fullColumns, isFasterDense } from '../table/design.js';
import type { Design, SparseDesign } from '../table/design.js';

/**
 * Sums of the rows' outer products, in several matrices at once. A row is taken less the origin, cut down to the
 * features in `head`, and with a last feature of 1.
 */
export interface Gram {
  /** Adds a row to each matrix, times that matrix's factor. */
  add(row: number, factors: ArrayLike<number>): void;
  /** The matrices' lower triangles, one after another, each packed row after row. */
  sums(): Float64Array;
}

export function triangleSize(width: number): number {
  return (width * (width + 1)) / 2;
}

export function gramOf(design: Design, origin: Float64Array, head: Uint32Array, matrices: number): Gram {
  const isSparse = design.kind === 'sparse' && !isFasterDense(design.values.length, design.rows * design.dims);
  return isSparse ? sparseGram(design, origin, head, matrices) : denseGram(design, origin, head, matrices);
}

function denseGram(design: Design, origin: Float64Array, head: Uint32Array, matrices: number): Gram {
  const width = head.length + 1;
  const panel = new Panel(width, matrices);
  const { kind, dims } = design;
  const values = kind === 'dense' ? design.values : new Float64Array(dims);
  const { cells } = panel;
  const pending = new Float64Array(matrices * BLOCK_ROWS);
  let count = 0;
  const flush = () => {
    for (let m = 0; m < matrices; m++) {
      panel.factors.set(pending.subarray(m * BLOCK_ROWS, (m + 1) * BLOCK_ROWS));
      panel.addProducts(m);
    }
    pending.fill(0);
    count = 0;
  };
  return {
    add(i, factors) {
      if (kind === 'sparse') copyRow(design, i, values);
      placeRow(values, kind === 'dense' ? i * dims : 0, origin, head, cells, count);
      for (let m = 0; m < matrices; m++) pending[m * BLOCK_ROWS + count] = factors[m]!;
      if (++count === BLOCK_ROWS) flush();
    },
    sums() {
      flush();
      const sums = new Float64Array(matrices * triangleSize(width));
      for (let line = 0, at = 0; line < matrices * width; at += (line++ % width) + 1)
        sums.set(panel.matrices.subarray(line * width, line * width + (line % width) + 1), at);
      return sums;
    },
  };
}

/** Makes the row that begins at `start` the row `index` of a panel's cells. */
function placeRow(
  values: Float64Array,
  start: number,
  origin: Float64Array,
  head: Uint32Array,
  cells: Float64Array,
  index: number,
): void {
  let at = index;
  for (let a = 0; a < head.length; a++, at += BLOCK_ROWS) cells[at] = values[start + head[a]!]! - origin[head[a]!]!;
  cells[at] = 1;
}

/** Centring would fill the rows, so only full columns are centred in them. The others are centred in the sums. */
function sparseGram(design: SparseDesign, origin: Float64Array, head: Uint32Array, matrices: number): Gram {
  const { offsets, indices, values } = design;
  const [last, size, full] = [head.length, triangleSize(head.length + 1), fullColumns(design)];
  const places = new Int32Array(design.dims).fill(-1);
  head.forEach((j, a) => (places[j] = a));
  const sums = new Float64Array(matrices * size);
  const [columns, cells] = [new Int32Array(last + 1), new Float64Array(last + 1)];
  return {
    add(i, factors) {
      let count = 0;
      for (let e = offsets[i]!, end = offsets[i + 1]!; e < end; e++) {
        const j = indices[e]!;
        if (places[j]! < 0) continue;
        columns[count] = places[j]!;
        cells[count++] = full[j] ? values[e]! - origin[j]! : values[e]!;
      }
      columns[count] = last;
      cells[count++] = 1;
      for (let m = 0; m < matrices; m++) {
        for (let a = 0; a < count; a++) {
          const start = m * size + triangleSize(columns[a]!);
          const factor = factors[m]! * cells[a]!;
          for (let b = 0; b <= a; b++) sums[start + columns[b]!]! += factor * cells[b]!;
        }
      }
    },
    sums() {
      const shifts = Float64Array.from(head, (j) => (full[j] ? 0 : origin[j]!));
      for (let start = 0; start < sums.length; start += size) {
        const totals = sums.subarray(start + triangleSize(last), start + size);
        for (let a = 0, at = start; a < last; a++) {
          const total = totals[a]!;
          totals[a]! -= shifts[a]! * totals[last]!;
          for (let b = 0; b <= a; b++) sums[at++]! -= shifts[a]! * totals[b]! + shifts[b]! * total;
        }
      }
      return sums;
    },
  };
}
