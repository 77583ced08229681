import { base64 } from '../blocks.generated.js';
import { defineKernel } from '../webassembly.js';

/** The rows of a block or a panel, as in kernels/blocks. The number is part of the order of sums. */
export const BLOCK_ROWS = 64;

export interface Kernel {
  center(block: number, stride: number, x: number, rows: number, dims: number, origin: number): void;
  square(block: number, stride: number): void;
  score(block: number, stride: number, weights: number, scores: number): void;
  accumulate(block: number, stride: number, factors: number, sums: number): void;
  subtractExactly(block: number, stride: number, weights: number, highs: number, lows: number): void;
  accumulateExactly(
    block: number,
    stride: number,
    highs: number,
    lows: number,
    highSums: number,
    lowSums: number,
  ): void;
  choleskyRow(highs: number, lows: number, row: number): void;
  gram(panel: number, count: number, factors: number, spare: number, sums: number): void;
  absorb(panel: number, count: number, r: number): void;
}

export const kernelIn = defineKernel<Kernel>(base64);
