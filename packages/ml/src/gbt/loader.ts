import { availableParallelism } from 'node:os';
import { InputError } from '#api';
import type { Context, DataLoader, Partition, PlanContext } from '#api';
import { planTable, sampleTable } from '#data';
import type { TablePart, TableSchema } from '#data';
import { isS3 } from '#disk';
import { outputsOf } from './binned.js';
import type { Binned } from './binned.js';
import { findBinning } from './binning.js';
import type { Binning } from './binning.js';
import { powerAbove } from './census.js';
import { WORDS } from './draw.js';
import { sampleShare } from './late-bins.js';
import type { SampleDraw, Unbinned } from './late-bins.js';
import type { Settings } from './params.js';
import { checkClasses, readingLike, readingOf } from './reading.js';
import { joinSamples, sampleOf, samplePositions } from './sample.js';
import type { Sample } from './sample.js';
import { binShare, rowsIn } from './share.js';
import type { Share } from './share.js';

const PARTITION_BYTES = 64 * 1024 * 1024;
/** A row's score, gradients and place, for one output. */
const OUTPUT_BYTES = 14;

interface PlannedShare extends Share {
  /** `imru train` stores the first partition's with the model. The others have none. */
  readonly schema: TableSchema | undefined;
  readonly binning: Binning | SampleDraw;
}

/** The plan decides the bins, so that a partition is read once, straight into bytes that any run can use. */
export class GbtLoader implements DataLoader<Binned | Unbinned, PlannedShare, Settings> {
  async plan(context: PlanContext<Settings>): Promise<PlannedShare[]> {
    const { params } = context;
    const { file, validate, bins } = params;
    if (file === undefined)
      throw new InputError('the job needs rows: set the parameter `file`, or the run option `data`');
    const parts = await planTraining([file].flat(), context);
    const { schema } = parts[0]!;
    checkClasses(schema);
    const alike = { ...context, requested: true, partitions: parts.length };
    const heldOut =
      validate &&
      (await planTable({ ...readingLike(schema, params), weight: undefined, files: [validate].flat() }, alike));

    const seed = Math.floor(context.random() * WORDS);
    const decide = async ({ files, logger }: Pick<Context, 'files' | 'logger'>): Promise<Binning> => {
      const [positions, samples] = [samplePositions(rowsIn(parts), schema, seed), [] as Sample[]];
      for (const part of parts) samples.push(sampleOf(await sampleTable(part, { files }, positions)));
      return findBinning(joinSamples(samples), schema, bins, logger);
    };
    const isLate = (parts[0] as { format?: string }).format === 'parquet' && [file].flat().some(isS3);
    const binning = isLate
      ? undefined
      : await (context.reuse?.(['bins', parts, seed, bins], decide) ?? decide(context));

    const count = context.requested ? parts.length : partitionCount(parts, binning);
    const shareOf = (all: TablePart[], i: number) =>
      all.slice(Math.floor((i * all.length) / count), Math.floor(((i + 1) * all.length) / count));
    return Array.from({ length: count }, (_, i) => ({
      schema: i === 0 ? schema : undefined,
      binning: binning ?? { rows: rowsIn(parts), seed },
      training: shareOf(parts, i),
      validation: heldOut ? shareOf(heldOut, i) : undefined,
    }));
  }

  key({ descriptor }: Partition<PlannedShare>, { params }: Context<Settings>): unknown {
    return [{ ...descriptor, schema: undefined }, params.init];
  }

  load({ descriptor }: Partition<PlannedShare>, context: Context<Settings>): Promise<Binned | Unbinned> {
    const { binning, training, validation } = descriptor;
    const share = { training, validation };
    return 'seed' in binning ? sampleShare(share, binning, context) : binShare(share, binning, context);
  }
}

async function planTraining(files: string[], context: PlanContext<Settings>): Promise<TablePart[]> {
  const { params } = context;
  const reading = readingOf(params);
  const given = reading.schema;
  if (!given?.columns.length || !given.columns.every(({ name }) => /^column\d+$/.test(name))) {
    return planTable({ ...reading, files }, context);
  }
  // The model to start from came from a file with no header, and does not say where that had its label and the rest.
  const silent = { ...context, logger: { warn() {} } };
  const [own] = await planTable({ ...readingOf({ ...params, init: undefined }), files }, silent);
  const { csv, label } = own!.schema;
  return planTable(
    { ...reading, files, schema: { ...given, csv, label: { ...given.label, name: label!.name } } },
    context,
  );
}

/**
 * Every partition sends whole histograms, so there are as few as keep the cores busy. Alone among the algorithms this
 * one may ask the machine, since its model does not depend on the count.
 */
function partitionCount(parts: readonly TablePart[], binning: Binning | undefined): number {
  const { schema } = parts[0]!;
  const rowBytes =
    (schema.indexBase === undefined ? (binning?.sources.length ?? schema.featureCount) : 0) +
    OUTPUT_BYTES * outputsOf(schema);
  const wanted = Math.max(availableParallelism(), (rowsIn(parts) * rowBytes) / PARTITION_BYTES, parts.length / 16);
  return Math.min(parts.length, powerAbove(wanted));
}
