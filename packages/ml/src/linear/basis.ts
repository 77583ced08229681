import { addScaled, dot, rowsOf } from '../matrix.js';

/** The independent columns of a factor, and their own factor, column by column. */
export interface Basis {
  columns: number[];
  triangle: Float64Array[];
}

/** A column that is the sum of the basis so far, times `shares`. */
export interface Dependence {
  column: number;
  shares: Float64Array;
}

/** What is left of a column is screened first, because its shares cost a triangular solve. */
const SUSPECT = 1e10;

/**
 * Takes the factor's columns from `first` on, in order, and leaves out each that the earlier ones determine to within
 * its `noise` and theirs. `target` is the factor's last column, in the basis. The factor is used up.
 */
export function chooseBasis(factor: Float64Array, first: number, noise: Float64Array) {
  const rows = rowsOf(factor, noise.length + 1);
  const basis: Basis = { columns: [], triangle: [] };
  const dependences: Dependence[] = [];
  const top = (column: number, length: number) => Float64Array.from({ length }, (_, i) => rows[i]![column]!);
  for (let column = first; column < noise.length; column++) {
    const rank = basis.columns.length;
    for (let i = rank + 1; i <= column; i++) rotate(rows[rank]!, rows[i]!, column);
    const rest = Math.abs(rows[rank]![column]!);
    if (rest <= SUSPECT * noise[column]!) {
      const shares = solve(basis, top(column, rank));
      const limit = shares.reduce((sum, share, i) => sum + Math.abs(share) * noise[basis.columns[i]!]!, noise[column]!);
      if (rest <= limit) {
        dependences.push({ column, shares });
        continue;
      }
    }
    basis.columns.push(column);
    basis.triangle.push(top(column, rank + 1));
  }
  return { basis, dependences, target: top(noise.length, basis.columns.length) };
}

/** A Givens rotation, which clears `lower` at `column`. */
function rotate(upper: Float64Array, lower: Float64Array, column: number): void {
  const [a, b] = [upper[column]!, lower[column]!];
  const length = Math.sqrt(a * a + b * b);
  if (b === 0 || length === 0) return;
  const [cos, sin] = [a / length, b / length];
  for (let j = column; j < upper.length; j++) {
    const above = upper[j]!;
    upper[j] = cos * above + sin * lower[j]!;
    lower[j] = cos * lower[j]! - sin * above;
  }
}

/** Divides by R, in place. */
export function solve({ triangle }: Basis, vector: Float64Array): Float64Array {
  for (let j = vector.length - 1; j >= 0; j--) {
    vector[j]! /= triangle[j]![j]!;
    addScaled(vector, -vector[j]!, triangle[j]!.subarray(0, j));
  }
  return vector;
}

/** Divides by R's transpose, in place. */
export function solveTransposed({ triangle }: Basis, vector: Float64Array): Float64Array {
  triangle.forEach((column, j) => (vector[j] = (vector[j]! - dot(column.subarray(0, j), vector)) / column[j]!));
  return vector;
}
