// The R factor of sparse rows, by way of their columns' products, which cost only the square of a row's entries. That
// squares the condition number, so it is all done in twice the working precision, and is then as exact as a QR.
import { productError } from '#cells';
import { kernelIn } from '../blocks/kernel.js';
import { triangleSize } from '../curvature/gram.js';
import type { SparseDesign } from '../table/design.js';
import { createMemory } from '../webassembly.js';
import { addProduct, sumError } from './exact.js';

/** The packed lower triangle, for the columns: ones, the features, the residuals. */
export function columnProducts(design: SparseDesign, residuals: Float64Array): Float64Array {
  const { rows, dims, offsets, indices, values, weights } = design;
  const sums = new Float64Array(2 * triangleSize(dims + 2));
  const [columns, cells] = [new Int32Array(dims + 2), new Float64Array(dims + 2)];
  cells[0] = 1;
  for (let i = 0; i < rows; i++) {
    let count = 1;
    for (let e = offsets[i]!, end = offsets[i + 1]!; e < end; e++) {
      columns[count] = indices[e]! + 1;
      cells[count++] = values[e]!;
    }
    columns[count] = dims + 1;
    cells[count++] = residuals[i]!;
    const weight = weights ? weights[i]! : 1;
    for (let a = 0; a < count; a++) {
      const start = triangleSize(columns[a]!);
      const high = weight * cells[a]!;
      const low = productError(weight, cells[a]!);
      for (let b = 0; b <= a; b++) addProduct(sums, start + columns[b]!, high, low, cells[b]!);
    }
  }
  return sums;
}

/** What `factorize` and `addPenalty` would give. The products are used up. */
export function factorProducts(
  sums: Float64Array,
  origin: Float64Array,
  weights: Float64Array,
  l2: number,
): Float64Array {
  const width = origin.length + 2;
  const size = triangleSize(width);
  for (let j = 1; j < width - 1; j++) {
    addProduct(sums, triangleSize(j) + j, l2, 0, 1);
    addProduct(sums, triangleSize(width - 1) + j, -l2, 0, weights[j - 1]!);
  }
  const memory = createMemory(sums.byteLength + 16);
  const lower = new Float64Array(memory.buffer, 0, sums.length);
  for (let at = 0; at < size; at++) {
    lower[at] = sums[at]! + sums[size + at]!;
    lower[size + at] = sumError(sums[at]!, sums[size + at]!);
  }
  const kernel = kernelIn(memory);
  const factor = new Float64Array(width * width);
  for (let a = 0, at = 0; a < width; a++) {
    kernel.choleskyRow(0, size * 8, a);
    for (let b = 0; b <= a; b++, at++) factor[b * width + a] = lower[at]! + lower[size + at]!;
  }
  // Centring takes multiples of the ones from the features, which changes only the first row.
  origin.forEach((mean, j) => (factor[j + 1]! -= mean * factor[0]!));
  return factor;
}
