import type { Job, Metrics } from '#api';
import type { GbtResult } from '#predict';
import { algorithmJob } from '../algorithm-job.js';
import type { Splitter } from '../hold-out/split.js';
import { countRows, splitRows } from './in-memory.js';
import { GbtLoader } from './loader.js';
import { GbtMapper } from './mapper.js';
import { params } from './params.js';
import type { GbtParams } from './params.js';
import { reduce } from './protocol.js';
import { GbtUpdate } from './update.js';

function meanBestCount(folds: readonly Metrics[]): GbtParams {
  const mean = folds.reduce((total, { trees }) => total + trees!, 0) / folds.length;
  return { patience: undefined, trees: Math.max(1, Math.round(mean)) };
}

const splitter: Splitter = {
  rows: countRows,
  split: splitRows,
  refit: ({ patience }: GbtParams) => (patience === undefined ? undefined : meanBestCount),
};

/** Gradient-boosted trees, grown from histograms. */
export const gbt: Job<GbtParams, GbtResult> = algorithmJob(
  {
    module: import.meta.url,
    name: 'gbt',
    params,
    data: GbtLoader,
    map: GbtMapper,
    reduce,
    update: GbtUpdate,
    balance: true,
  },
  splitter,
);
