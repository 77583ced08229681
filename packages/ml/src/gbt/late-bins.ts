// The rows that decide the bins lie in every page of a Parquet file, so a plan that sampled one in S3 would pull it all
// through the driver. Evaluators take the same sample instead, and read their rows again once the bins are known. Both
// ride on rounds that every fit has, since one more round would shift `random`.
import { isDeepStrictEqual } from 'node:util';
import type { Context } from '#api';
import { rowPositions } from '#data';
import { LabelledBuilder } from './binned.js';
import type { Binned, Labelled } from './binned.js';
import type { Binning } from './binning.js';
import type { Settings } from './params.js';
import { initScorer } from './reading.js';
import { joinSamples, sampleOf, samplePositions } from './sample.js';
import type { Sample } from './sample.js';
import { binShare, mostRowsIn, readShare } from './share.js';
import type { Share } from './share.js';

/** What decides the sample of a whole table. */
export interface SampleDraw {
  readonly rows: number;
  readonly seed: number;
}

export interface Unbinned extends Labelled {
  readonly share: Share;
  readonly sample: Sample;
}

/** So that folds, and a fleet's later runs, need not read the rows again. An entry goes when its partition's data does. */
const kept = new WeakMap<Share, Binned>();

export async function sampleShare(share: Share, draw: SampleDraw, context: Context<Settings>): Promise<Unbinned> {
  const { schema } = share.training[0]!;
  const wanted = new Set(samplePositions(draw.rows, schema, draw.seed));
  const builder = new LabelledBuilder(schema, mostRowsIn(share), initScorer(context.params));
  const samples: Sample[] = [];
  await readShare(share, context, builder, (batch) => {
    const rows: number[] = [];
    rowPositions(batch).forEach((position, row) => wanted.has(position) && rows.push(row));
    samples.push(sampleOf(batch, rows));
  });
  return { ...builder.finish(), share, sample: joinSamples(samples) };
}

export async function binLate(data: Unbinned, binning: Binning, context: Context<Settings>): Promise<Binned> {
  const { share, heldOut } = data;
  if (!isDeepStrictEqual(kept.get(share)?.binning, binning)) {
    kept.delete(share);
    kept.set(share, await binShare(share, binning, context));
  }
  return { ...kept.get(share)!, heldOut };
}
