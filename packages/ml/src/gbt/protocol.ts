// What the update function asks in a round, and what the mappers answer.
import { concat, max, sum } from '#api';
import type { Reducer } from '#api';
import type { TableSchema } from '#data';
import type { GbtResult } from '#predict';
import { mergeMeasures } from '../metrics/index.js';
import type { Measure } from '../metrics/index.js';
import { mergeColumnSurveys } from '../table/in-memory.js';
import type { ColumnSurvey } from '../table/in-memory.js';
import type { Binning } from './binning.js';
import { mergeCensus } from './census.js';
import type { Census, Units } from './census.js';
import type { PackedTree } from './packed-tree.js';
import { MERGE_SAMPLES } from './sample.js';
import type { Sample } from './sample.js';
import type { Setup } from './setup.js';
import type { Sides } from './sides.js';

/** Sends the rows of a node to its children, `left` and `left + 1`. */
export interface Move {
  readonly node: number;
  readonly left: number;
  readonly sides: Sides;
  /** The child whose histogram is wanted. */
  readonly build?: number;
}

/** Work on the tree of one output. With no moves, the histogram of its root is wanted. */
export interface Step {
  readonly output: number;
  /** How many the tree has. */
  readonly nodes: number;
  readonly moves: Move[];
}

/** Ends a tree: its last moves, and what each node adds to the scores of the rows that end there. */
export interface Closing extends Step {
  readonly values: Float64Array;
}

/** Starts a tree for each output. */
export interface Opening {
  readonly gradientScale: number;
  readonly seed: number;
}

/** What the update function learnt in the round before, and leaves to the mappers to remember. */
export interface News {
  readonly trees?: PackedTree[];
  /** The held-out loss is the best so far. */
  readonly best?: boolean;
}

export interface Sampling {
  readonly kind: 'sample';
  readonly schema: TableSchema;
  readonly positions: Float64Array;
  readonly firstRows: number[];
}

/** Rows in memory have no plan, so the rounds decide what it would. */
export interface Decided {
  readonly schema: TableSchema;
  readonly binning: Binning;
}

/** Its parts are done in this order. */
export interface Grow extends News {
  readonly kind: 'grow';
  readonly start?: { setup: Setup; firstRows: number[] };
  readonly close?: Closing[];
  readonly open?: Opening;
  readonly steps: Step[];
}

export interface Collect extends News {
  readonly kind: 'collect';
  /** How many trees to keep for each output. */
  readonly count: number;
}

export type Question =
  | Sampling
  | { readonly kind: 'census'; decided?: Decided }
  | { readonly kind: 'totals'; units: Units; lateBins?: Binning }
  | Grow
  | Collect;

export interface Answer {
  /** What rows in memory answer in place of a census, until their columns and bins are decided. */
  columns?: ColumnSurvey;
  sparseFeatures?: number;
  /** Of each partition. */
  rows?: number[];
  sample?: Sample;
  /** With the sample, in the census of rows that are binned late. */
  schema?: TableSchema;
  census?: Census;
  totals?: Float64Array;
  /** For each closed tree, the weight of the rows that end in each node. */
  covers?: Float64Array[];
  loss?: number;
  /** For numbers, the largest error, in the units of the scores. */
  peak?: number;
  heldOut?: Measure;
  /** One for each root and each `build`, in the order of the steps. */
  histograms?: Float64Array;
  /** From the first partition alone. */
  model?: Omit<GbtResult, 'rows'>[];
}

export const reduce: Reducer<Answer> = {
  columns: mergeColumnSurveys,
  sparseFeatures: max,
  rows: concat,
  sample: MERGE_SAMPLES,
  schema: (left: TableSchema) => left,
  census: mergeCensus,
  totals: sum,
  covers: sum,
  loss: sum,
  peak: max,
  heldOut: mergeMeasures,
  histograms: sum,
  model: concat,
};

/** Where each partition's rows start. */
export function firstRowsOf(rows: readonly number[]): number[] {
  let end = 0;
  return rows.map((count) => (end += count) - count);
}
