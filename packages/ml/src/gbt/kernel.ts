import { base64 } from '../trees.generated.js';
import { defineKernel } from '../webassembly.js';

type Call<Result = void> = (...addressesAndCounts: number[]) => Result;

/** See kernels/trees for the arguments. */
export type Kernel = Record<'squared' | 'logistic' | 'softmax' | 'pick', Call<number>> &
  Record<'keyEdges' | 'binRows' | 'sample' | 'routeDense' | 'routeSparse' | 'settle', Call> &
  Record<'addDense' | 'addSparse' | 'fillZeros' | 'drain', Call>;

export const kernelOf = defineKernel<Kernel>(base64);

/** A feature's bins. The first holds its gaps. */
export const FEATURE_BINS = 256;
/** A bin of a histogram has three whole numbers: the sums of the gradients and of the hessians, and the rows. */
export const BIN_SUMS = 3;
/** A row's place, twice its node and a flag, has 16 bits. */
export const MAX_NODES = 32_767;
/** A row's histogram is named by a byte. */
export const MAX_MARKS = 255;

const ROUND_BYTES = 8 * 1024 * 1024;

/** How many histograms one round may carry. */
export function histogramsPerRound(bins: number): number {
  return Math.max(1, Math.floor(ROUND_BYTES / (8 * BIN_SUMS * bins)));
}
