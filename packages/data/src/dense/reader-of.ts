import type { TableFormat } from '../table.js';
import type { DenseReader } from './reader.js';

export type NamedFormat = Exclude<TableFormat, 'libsvm'>;

/** Loaded on demand, so that an evaluator sets up only the parser that it needs. */
export async function readerOf(format: NamedFormat): Promise<DenseReader> {
  if (format === 'parquet') return (await import('../parquet/reader.js')).reader;
  return (await (format === 'jsonl' ? import('../jsonl/reader.js') : import('../csv/reader.js'))).reader;
}
