import { FatalError, InputError } from '#api';
import type { MapContext } from '#api';
import { writeInAttempt } from '#disk';

type Chunk = string | ArrayBufferView;

/** What `writePartition` can write. Strings are written as UTF-8, and typed arrays as their bytes. */
export type PartitionContent = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/** How `writePartition` names its file. */
export interface WritePartitionOptions {
  /** Such as `csv`. By default the name has none. */
  extension?: string;
}

const BATCH_BYTES = 256 * 1024;

/**
 * Writes the file of a mapper's partition, such as `part-00003.csv`, into `folder`, and returns its absolute path. The
 * file appears whole or not at all, however often the map runs and wherever it is killed.
 */
export async function writePartition(
  { partition, attempt }: Pick<MapContext, 'partition' | 'attempt'>,
  folder: string,
  content: PartitionContent,
  { extension = '' }: WritePartitionOptions = {},
): Promise<string> {
  if (!Number.isInteger(partition?.index) || !Number.isInteger(attempt)) {
    throw new FatalError('writePartition takes the context of map() first, then the folder and the content');
  }
  if (typeof folder !== 'string' || folder === '') throw new InputError('writePartition needs the path of a folder');
  if (!/^(\.?\w+(\.\w+)*)?$/.test(extension)) {
    throw new InputError(`"${extension}" is not a file extension; use letters, digits and dots, as in "csv"`);
  }
  const name = `part-${String(partition.index).padStart(5, '0')}${extension.replace(/^(?=\w)/, '.')}`;
  return writeInAttempt(folder, name, attempt, batches(content));
}

/** Joins small chunks, since a system call for each line is slow. A batch is valid until the next is asked for. */
async function* batches(content: PartitionContent): AsyncGenerator<Uint8Array> {
  const batch = Buffer.allocUnsafe(BATCH_BYTES);
  let used = 0;
  const isList = typeof content === 'object' && content !== null && !ArrayBuffer.isView(content);
  const chunks = isList && (Symbol.iterator in content || Symbol.asyncIterator in content) ? content : [content];
  for await (const chunk of chunks) {
    const bytes = toBytes(chunk);
    if (used + bytes.length > BATCH_BYTES) {
      yield batch.subarray(0, used);
      used = 0;
    }
    if (bytes.length > BATCH_BYTES) yield bytes;
    else {
      batch.set(bytes, used);
      used += bytes.length;
    }
  }
  yield batch.subarray(0, used);
}

function toBytes(chunk: unknown): Uint8Array {
  if (typeof chunk === 'string') return Buffer.from(chunk);
  if (ArrayBuffer.isView(chunk)) return new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  const given = chunk === null ? 'null' : typeof chunk;
  throw new FatalError(`writePartition takes strings and typed arrays, alone or in an iterable, but got ${given}`);
}
