import { InputError } from '#api';
import type { Logger } from '#api';
import { widthOf } from '#cells';
import type { TableSchema } from '#data';
import { categoryCuts, numberCuts, tally } from './cuts.js';
import type { Tally } from './cuts.js';
import type { Sample } from './sample.js';

/** A histogram is dense, so a sparse table of very many features must do with fewer bins, and then fewer features. */
const MAX_SPARSE_BINS = 65_536;
const LEAST_SPARSE_BINS = 15;

/** What a search for splits needs to know of the bins. */
export interface BinLayout {
  /** Where each feature's bins start in a histogram, and where the last ends. A feature's first bin holds its gaps. */
  readonly starts: Uint32Array;
  /** For each feature, 1 if it holds categories. */
  readonly categorical: Uint8Array;
}

export interface Binning extends BinLayout {
  /**
   * Each feature's position in the table, rising. Of a sparse table, some may be left out. A column with more categories
   * than a byte tells apart is several features, and each takes the others' categories for gaps.
   */
  readonly sources: Uint32Array;
  /** For each bin its upper edge, or its category's code. */
  readonly cuts: Float64Array;
}

interface Feature {
  readonly source: number;
  readonly cuts: number[];
  readonly categorical?: boolean;
}

type Notices = Pick<Logger, 'warn'>;

export function findBinning(sample: Sample, schema: TableSchema, bins: number, logger: Notices): Binning {
  if (schema.featureCount === 0) throw new InputError('the data has no features; it needs a column beside the label');
  const features =
    schema.indexBase === undefined ? denseFeatures(sample, schema, bins) : sparseFeatures(sample, bins, logger);
  const starts = new Uint32Array(features.length + 1);
  features.forEach(({ cuts }, j) => (starts[j + 1] = starts[j]! + 1 + cuts.length));
  const cuts = new Float64Array(starts.at(-1)!);
  features.forEach((feature, j) => cuts.set(feature.cuts, starts[j]! + 1));
  return {
    starts,
    cuts,
    sources: Uint32Array.from(features, ({ source }) => source),
    categorical: Uint8Array.from(features, ({ categorical }) => Number(categorical === true)),
  };
}

/** The cuts of one feature, for its bins from 1. */
export function cutsOf({ starts, cuts }: Binning, feature: number): Float64Array {
  return cuts.subarray(starts[feature]! + 1, starts[feature + 1]);
}

function denseFeatures({ rows, values }: Sample, { columns, featureCount }: TableSchema, bins: number): Feature[] {
  const owners = columns.flatMap((column) => Array.from({ length: widthOf(column) }, () => column));
  const own = new Float64Array(rows);
  return owners.flatMap(({ categories }, source): Feature[] => {
    for (let row = 0; row < rows; row++) own[row] = values[row * featureCount + source]!;
    if (!categories) return [{ source, cuts: numberCuts(tally(own), bins) }];
    return categoryCuts(tally(own), bins).map((cuts) => ({ source, cuts, categorical: true }));
  });
}

function sparseFeatures({ rows, values, features }: Sample, bins: number, logger: Notices): Feature[] {
  // Feature 0 is there in any case, so that a table of zeros has a feature too.
  const entries = new Map<number, number[]>([[0, []]]);
  features.forEach((source, i) => entries.get(source)?.push(values[i]!) ?? entries.set(source, [values[i]!]));
  const commonestFirst = [...entries]
    .toSorted(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a - b)
    .map(([source, own]): [number, Tally] => [source, tally(Float64Array.from(own), rows - own.length)]);
  const sizeWith = (most: number) =>
    commonestFirst.reduce((n, [, own]) => n + 1 + Math.min(most, own.values.length), 0);
  while (bins > LEAST_SPARSE_BINS && sizeWith(bins) > MAX_SPARSE_BINS) bins = Math.max(LEAST_SPARSE_BINS, bins >> 1);

  const kept: Feature[] = [];
  let size = 0;
  for (const [source, own] of commonestFirst) {
    const cuts = numberCuts(own, bins);
    size += 1 + cuts.length;
    if (size > MAX_SPARSE_BINS) break;
    kept.push({ source, cuts });
  }
  if (kept.length < entries.size) logger.warn(`the trees use the ${kept.length} commonest of ${entries.size} features`);
  return kept.toSorted((a, b) => a.source - b.source);
}
