// The R factor of the columns: ones, the centred features, the residuals. It is square, row after row.
import { BLOCK_ROWS } from '../blocks/kernel.js';
import { Panel } from '../blocks/panel.js';
import { rowsOf } from '../matrix.js';
import { copyRow } from '../table/design.js';
import type { Design } from '../table/design.js';

export function factorize(design: Design, origin: Float64Array, residuals: Float64Array): Float64Array {
  const { rows, dims, weights } = design;
  const panel = new Panel(dims + 2);
  const { cells } = panel;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, rows - first);
    const values = denseBlock(design, first, count);
    cells.fill(1, 0, count);
    for (let j = 0; j < dims; j++) {
      const [mean, column] = [origin[j]!, (j + 1) * BLOCK_ROWS];
      for (let i = 0, at = j; i < count; i++, at += dims) cells[column + i] = values[at]! - mean;
    }
    cells.set(residuals.subarray(first, first + count), (dims + 1) * BLOCK_ROWS);
    for (let i = 0; weights && i < count; i++) {
      const root = Math.sqrt(weights[first + i]!);
      for (let at = i; at < cells.length; at += BLOCK_ROWS) cells[at]! *= root;
    }
    panel.absorb();
  }
  return panel.matrices.slice();
}

function denseBlock(design: Design, first: number, count: number): Float64Array {
  const { dims } = design;
  if (design.kind === 'dense') return design.values.subarray(first * dims, (first + count) * dims);
  const block = new Float64Array(count * dims);
  rowsOf(block, dims).forEach((row, i) => copyRow(design, first + i, row));
  return block;
}

/** The factor of one matrix stacked on another. */
export function mergeFactors(left: Float64Array, right: Float64Array): Float64Array {
  const width = Math.sqrt(left.length);
  const panel = new Panel(width);
  panel.matrices.set(left);
  rowsOf(right, width).forEach((row, i) => {
    panel.setRow(i % BLOCK_ROWS, row);
    if ((i + 1) % BLOCK_ROWS === 0 || i + 1 === width) panel.absorb();
  });
  return panel.matrices.slice();
}

/** The penalty is one more row for each coefficient, which pulls it from `weights` towards 0. */
export function addPenalty(factor: Float64Array, weights: Float64Array, l2: number): Float64Array {
  if (l2 === 0) return factor;
  const width = weights.length + 1;
  const penalty = new Float64Array(factor.length);
  for (let j = 1; j < width - 1; j++) {
    penalty[j * width + j] = Math.sqrt(l2);
    penalty[j * width + width - 1] = -Math.sqrt(l2) * weights[j - 1]!;
  }
  return mergeFactors(factor, penalty);
}
