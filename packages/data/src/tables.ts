import { InputError } from '#api';
import type { Files } from '#api';
import { TableBuilder } from './dense/builder.js';
import { planDense } from './dense/plan.js';
import type { DensePart } from './dense/plan.js';
import { readerOf } from './dense/reader-of.js';
import { expandFiles } from './expand-files.js';
import { decideFormat } from './format.js';
import { loadLibsvm } from './libsvm/load.js';
import { planLibsvm } from './libsvm/plan.js';
import type { SparsePart } from './libsvm/plan.js';
import { fetchingAhead } from './look-ahead.js';
import { Picker, picking } from './picker.js';
import { reusePlan } from './reuse-plan.js';
import { schemaOf } from './shared-schema.js';
import type { Destination, Reading, TableWriter } from './table-writer.js';
import type { Allocate, Table, TableOptions, TablePart, TablePlanContext } from './table.js';

/** A batch of this size stays in the processor's cache. */
const BATCH_VALUES = 65_536;
const SPARSE_ROW_VALUES = 32;

/** For a loader's `plan`: decides how to read the files, and cuts them into parts of nearly equal numbers of rows. */
export async function planTable(options: TableOptions, context: TablePlanContext): Promise<TablePart[]> {
  const paths = await expandFiles(options.files, context.files);
  return reusePlan(['table', options], paths, context, (own) => planFiles(paths, options, own));
}

async function planFiles(
  paths: readonly string[],
  options: TableOptions,
  context: TablePlanContext,
): Promise<TablePart[]> {
  const format = await decideFormat(paths, context.files, options.format);
  const { schema } = options;
  if (schema && (schema.format === 'libsvm') !== (format === 'libsvm')) {
    const needs = format === 'libsvm' ? 'named columns, as in CSV' : 'the numbered features of LIBSVM';
    throw new InputError(`${paths[0]} is ${format}, but the model needs ${needs}`);
  }
  if (format === 'libsvm') return planLibsvm(paths, options, context);
  return planDense(await readerOf(format), format, paths, options, context);
}

/** For a loader's `load`: reads one part. `allocate` lets the caller say where a dense table's values live. */
export async function loadTable(
  part: TablePart,
  { files }: Pick<TablePlanContext, 'files'>,
  allocate?: Allocate,
): Promise<Table> {
  return (await write(part, files, { allocate })).table();
}

/** Reads one part without holding it. A batch's arrays are written again once `visit` returns. */
export async function scanTable(
  part: TablePart,
  { files }: Pick<TablePlanContext, 'files'>,
  visit: (batch: Table) => void,
  batchRows = Math.ceil(
    BATCH_VALUES / Math.max(1, (part as Reading).sparse ? SPARSE_ROW_VALUES : part.schema.featureCount),
  ),
): Promise<void> {
  if (!Number.isInteger(batchRows) || batchRows < 1)
    throw new InputError(`a batch needs a whole number of rows, not ${batchRows}`);
  (await write(part, files, { batches: { rows: batchRows, visit } })).flush();
}

/** Those of a part's rows that are at `positions` in the whole table, which rise. The others are hardly looked at. */
export async function sampleTable(
  part: TablePart,
  { files }: Pick<TablePlanContext, 'files'>,
  positions: Float64Array,
): Promise<Table> {
  const picker = new Picker(positions, part);
  return (await write(part, files, { rows: picker.count }, picker)).table();
}

async function write(
  descriptor: TablePart,
  given: Files,
  destination: Destination,
  picker?: Picker,
): Promise<TableWriter> {
  const part = descriptor as DensePart | SparsePart;
  const files = fetchingAhead(
    given,
    part.pieces.map(({ path }) => path),
  );
  if (part.format === 'libsvm') return loadLibsvm(part, files, destination, picker);
  const reader = await readerOf(part.format);
  const builder = new TableBuilder({ ...part, schema: schemaOf(part) }, destination);
  for (const piece of part.pieces) await reader.load(piece, files, picker ? picking(builder, picker) : builder);
  return builder.writer;
}
