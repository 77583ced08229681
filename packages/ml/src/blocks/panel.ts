import { createMemory } from '../webassembly.js';
import type { Memory } from '../webassembly.js';
import { BLOCK_ROWS, kernelIn } from './kernel.js';
import type { Kernel } from './kernel.js';

// Nothing in it lasts beyond one synchronous use of a panel.
let memory: Memory | undefined;

/** Gathers rows, column by column, and folds them into square matrices. */
export class Panel {
  /** The number in column `j` of row `i` lies at `j * BLOCK_ROWS + i`. */
  readonly cells: Float64Array;
  /** The weight of each row, for `addProducts`. */
  readonly factors: Float64Array;
  /** One after another. They start as zeros. */
  readonly matrices: Float64Array;
  private readonly kernel: Kernel;

  constructor(
    private readonly width: number,
    matrices = 1,
  ) {
    const start = (width + 2) * BLOCK_ROWS;
    const length = start + matrices * width * width;
    if (!memory || memory.buffer.byteLength < length * 8) memory = createMemory(length * 8);
    const all = new Float64Array(memory.buffer, 0, length).fill(0);
    this.cells = all.subarray(0, width * BLOCK_ROWS);
    this.factors = all.subarray(this.cells.length, this.cells.length + BLOCK_ROWS);
    this.matrices = all.subarray(start);
    this.kernel = kernelIn(memory);
  }

  setRow(index: number, row: Float64Array): void {
    const { cells } = this;
    for (let j = 0; j < row.length; j++) cells[j * BLOCK_ROWS + index] = row[j]!;
  }

  /** Adds the weighed products of the columns to the lower triangle of a matrix. */
  addProducts(matrix: number): void {
    const { width, factors, matrices } = this;
    const sums = matrices.byteOffset + matrix * width * width * 8;
    this.kernel.gram(0, width, factors.byteOffset, factors.byteOffset + factors.byteLength, sums);
  }

  /** Makes the first matrix the R factor of itself stacked on the rows, and clears them. */
  absorb(): void {
    this.kernel.absorb(0, this.width, this.matrices.byteOffset);
    this.cells.fill(0);
  }
}
