import { brotliDecompressSync, crc32, gunzipSync } from 'node:zlib';
import { parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import type { AsyncBuffer, DecodedArray, FileMetaData, SchemaTree } from 'hyparquet';
import { compressors as portable } from 'hyparquet-compressors';
import { InputError } from '#api';
import type { Files } from '#api';
import { readBytes } from '../byte-range.js';
import type { Column } from '../columns.js';
import { quote } from '../messages.js';

const TAIL_BYTES = 8;

const compressors = {
  ...portable,
  GZIP: (input: Uint8Array) => gunzipSync(input),
  BROTLI: (input: Uint8Array) => brotliDecompressSync(input),
};

const seconds = (perSecond: bigint) => (ticks: bigint) =>
  Number(ticks / perSecond) + Number(ticks % perSecond) / Number(perSecond);

/** Dates and timestamps become seconds since 1970. */
const parsers = {
  timestampFromMilliseconds: seconds(1000n),
  timestampFromMicroseconds: seconds(1_000_000n),
  timestampFromNanoseconds: seconds(1_000_000_000n),
  dateFromDays: (days: number) => days * 86_400,
};

export class ParquetFile {
  readonly columns: readonly Column[];
  /** The first row of each row group, and then the number of rows. */
  readonly bounds: readonly number[];

  private constructor(
    readonly path: string,
    /** Of the footer, which holds the place, size and statistics of every column chunk. */
    readonly checksum: number,
    private readonly buffer: AsyncBuffer,
    private readonly metadata: FileMetaData,
  ) {
    for (const element of metadata.schema) {
      // hyparquet scales decimals and dates by their older annotation alone.
      const logical = element.logical_type;
      if (logical?.type === 'DECIMAL') Object.assign(element, { converted_type: 'DECIMAL', scale: logical.scale });
      if (logical?.type === 'DATE') element.converted_type = 'DATE';
    }
    this.columns = parquetSchema(metadata).children.map((child, index) => ({
      index,
      name: child.element.name,
      cells: [],
      type: typeOf(child),
    }));
    let rows = 0;
    this.bounds = [0, ...metadata.row_groups.map((group) => (rows += Number(group.num_rows)))];
  }

  static async open(files: Files, path: string, size: number): Promise<ParquetFile> {
    const slice = async (start: number, end = size) =>
      new Uint8Array(await readBytes(files, { path, start, end })).buffer;
    const tail = Buffer.from(await slice(Math.max(0, size - TAIL_BYTES)));
    const magic = tail.toString('latin1', 4);
    if (magic === 'PARE') throw new InputError(`${path} is an encrypted Parquet file; save a plain copy`);
    if (magic !== 'PAR1') {
      throw new InputError(
        `${path} does not end as a Parquet file does; unpack it, or fetch it again if it was cut short`,
      );
    }
    const footer = await slice(Math.max(0, size - TAIL_BYTES - tail.readUInt32LE()));
    try {
      return new ParquetFile(path, crc32(new Uint8Array(footer)), { byteLength: size, slice }, parquetMetadata(footer));
    } catch (error) {
      throw unreadable(path, error);
    }
  }

  /** One column's cells in a range of rows. With `pack`, numbers come as doubles, and a missing one as NaN. */
  async read(index: number, rowStart: number, rowEnd: number, pack: boolean): Promise<ArrayLike<unknown>> {
    const { name, type } = this.columns[index]!;
    const chunks: { columnData: DecodedArray; rowStart: number }[] = [];
    let failure: unknown;
    // A failure to read may pass, and so must not be taken for a damaged file.
    const slice = async (start: number, end?: number) => {
      try {
        return await this.buffer.slice(start, end);
      } catch (error) {
        throw (failure = error);
      }
    };
    const source = { file: { ...this.buffer, slice }, metadata: this.metadata, compressors, parsers };
    const range = { columns: [name], rowStart, rowEnd, useOffsetIndex: true };
    await parquetRead({ ...source, ...range, onChunk: (chunk) => chunks.push(chunk) }).catch((error: unknown) => {
      throw failure ?? unreadable(`${this.path}, column ${quote(name)},`, error);
    });

    const packed = pack && (type === 'numbers' || type === 'times');
    const length = rowEnd - rowStart;
    const cells: unknown[] | Float64Array = packed ? new Float64Array(length) : Array.from({ length });
    let count = 0;
    for (const { columnData, rowStart: first } of chunks) {
      const [from, to] = [Math.max(rowStart, first), Math.min(rowEnd, first + columnData.length)];
      if (from >= to) continue;
      const wanted = columnData.slice(from - first, to - first);
      if (cells instanceof Float64Array) packInto(cells, from - rowStart, wanted);
      else for (let i = 0; i < wanted.length; i++) cells[from - rowStart + i] = wanted[i];
      count += wanted.length;
    }
    if (count !== length) throw unreadable(`${this.path}, column ${quote(name)},`, new Error('rows are missing'));
    return cells;
  }
}

function packInto(cells: Float64Array, at: number, data: DecodedArray): void {
  if (Array.isArray(data) || data instanceof BigInt64Array || data instanceof BigUint64Array) {
    for (let i = 0; i < data.length; i++) cells[at + i] = Number(data[i] ?? NaN);
  } else {
    cells.set(data, at);
  }
}

function typeOf({ element, children }: SchemaTree): string {
  const { name, type, repetition_type: repetition } = element;
  const annotation = element.logical_type?.type ?? element.converted_type ?? '';
  if (children.length > 0 || repetition === 'REPEATED') return 'nested';
  if (/^__index_level_\d+__$/.test(name)) return "a data frame's index";
  if (type === 'INT96' || /^(DATE|TIME)/.test(annotation)) return 'times';
  if (annotation === 'NULL') return 'empty';
  return type?.endsWith('BYTE_ARRAY') && annotation !== 'DECIMAL' && annotation !== 'FLOAT16' ? 'text' : 'numbers';
}

function unreadable(what: string, error: unknown): InputError {
  return new InputError(
    `${what} cannot be read as Parquet (${(error as Error).message}); fetch or write the file again`,
  );
}
