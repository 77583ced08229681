// A matrix is a Float64Array, row after row.

export function rowOf(matrix: Float64Array, index: number, dims: number): Float64Array {
  return matrix.subarray(index * dims, (index + 1) * dims);
}

export function rowsOf(matrix: Float64Array, dims: number): Float64Array[] {
  return Array.from({ length: matrix.length / dims }, (_, index) => rowOf(matrix, index, dims));
}

export function stack(rows: readonly ArrayLike<number>[]): Float64Array {
  const dims = rows[0]?.length ?? 0;
  const matrix = new Float64Array(rows.length * dims);
  rows.forEach((row, index) => matrix.set(row, index * dims));
  return matrix;
}

export function squaredDistance(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let j = 0; j < a.length; j++) {
    const gap = a[j]! - b[j]!;
    total += gap * gap;
  }
  return total;
}

/** Over the length of `a`. */
export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let j = 0; j < a.length; j++) total += a[j]! * b[j]!;
  return total;
}

export function addScaled(target: Float64Array, factor: number, source: Float64Array): Float64Array {
  for (let j = 0; j < source.length; j++) target[j]! += factor * source[j]!;
  return target;
}
