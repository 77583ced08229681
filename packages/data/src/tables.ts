import { InputError } from '#api';
import type { Context } from '#api';
import { DenseBuilder } from './dense/builder.js';
import { planDense } from './dense/plan.js';
import type { DensePart } from './dense/plan.js';
import type { DenseReader } from './dense/reader.js';
import { expandFiles } from './expand-files.js';
import { decideFormat } from './format.js';
import { loadLibsvm } from './libsvm/load.js';
import { planLibsvm } from './libsvm/plan.js';
import type { SparsePart } from './libsvm/plan.js';
import type { Allocate, Table, TableOptions, TablePart, TablePlanContext } from './table.js';

// Loaded on demand, so that an evaluator sets up only the parser that it needs.
const READERS: Record<DensePart['format'], () => Promise<{ reader: DenseReader }>> = {
  csv: () => import('./csv/reader.js'),
  tsv: () => import('./csv/reader.js'),
  jsonl: () => import('./jsonl/reader.js'),
  parquet: () => import('./parquet/reader.js'),
};

/** For a loader's `plan`: decides how to read the files, and cuts them into parts of nearly equal numbers of rows. */
export async function planTable(options: TableOptions, context: TablePlanContext): Promise<TablePart[]> {
  const paths = await expandFiles(options.files);
  const format = await decideFormat(paths, context.files, options.format);
  const { schema } = options;
  if (schema && (schema.format === 'libsvm') !== (format === 'libsvm')) {
    const needs = format === 'libsvm' ? 'named columns, as in CSV' : 'the numbered features of LIBSVM';
    throw new InputError(`${paths[0]} is ${format}, but the model needs ${needs}`);
  }
  if (format === 'libsvm') return planLibsvm(paths, options, context);
  return planDense((await READERS[format]()).reader, format, paths, options, context);
}

/** For a loader's `load`: reads one part. `allocate` lets the caller say where a dense table's values live. */
export async function loadTable(
  descriptor: TablePart,
  { files }: Pick<Context, 'files'>,
  allocate?: Allocate,
): Promise<Table> {
  const part = descriptor as DensePart | SparsePart;
  if (part.format === 'libsvm') return loadLibsvm(part, files);
  const { reader } = await READERS[part.format]();
  const builder = new DenseBuilder(part, part.rows, allocate);
  for (const piece of part.pieces) await reader.load(piece, files, builder);
  return builder.finish();
}
