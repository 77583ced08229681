import { rowOf, squaredDistance } from '../matrix.js';

const MAX_CENTERS = 65_536;
// Makes up for rounding in the distance that a centre moved.
const ROUND_UP = 1 + 1e-9;

/**
 * What one pass over some rows leaves for the next: each row's centre, and a distance within which there is no other
 * (Hamerly's bound). It only saves work: a pass gives the same bits with any memo of its rows, or with none.
 */
export class Memo {
  private readonly labels: Uint16Array;
  private readonly bounds: Float32Array;
  private centers = new Float64Array(0);

  constructor(rows: number) {
    this.labels = new Uint16Array(rows);
    this.bounds = new Float32Array(rows);
  }

  /** Starts a pass, and returns the furthest that a centre has moved: infinity if the memo says nothing of them. */
  moveTo(centers: Float64Array, dims: number): number {
    const before = this.centers;
    const count = centers.length / dims;
    this.centers = centers.slice();
    if (before.length !== centers.length || count > MAX_CENTERS) return Infinity;
    let furthest = 0;
    for (let c = 0; c < count; c++) {
      furthest = Math.max(furthest, squaredDistance(rowOf(before, c, dims), rowOf(centers, c, dims)));
    }
    return Math.sqrt(furthest) * ROUND_UP;
  }

  recall(first: number, labels: Int32Array, bounds: Float32Array): void {
    labels.set(this.labels.subarray(first, first + labels.length));
    bounds.set(this.bounds.subarray(first, first + bounds.length));
  }

  keep(first: number, labels: Int32Array, bounds: Float32Array): void {
    this.labels.set(labels, first);
    this.bounds.set(bounds, first);
  }
}
