import { crc32 } from 'node:zlib';
import { parquetMetadata, parquetSchema } from 'hyparquet';
import type { ColumnMetaData, FileMetaData, SchemaTree } from 'hyparquet';
import { InputError } from '#api';
import type { Files } from '#api';
import { quote } from '#cells';
import { readBytes } from '../byte-range.js';
import type { Column } from '../columns.js';
import { parseJson } from '../jsonl/rows.js';
import { ColumnCells } from './column-cells.js';
import { ChunkPages } from './pages.js';
import type { ReadBytes } from './pages.js';
import { NotUtf8, typeOf } from './values.js';

const TAIL_BYTES = 8;
const INDEX = "a data frame's index";

/** An index of evenly spaced numbers, which pandas describes instead of storing. */
interface RangeIndex {
  readonly name: string;
  readonly start: number;
  readonly step: number;
}

export class ParquetFile {
  /** A process loads several parts of a file in turn, and they share its footer and the places of its pages. */
  private static latest?: ParquetFile;

  readonly columns: readonly Column[];
  /** The first row of each row group, and then the number of rows. */
  readonly bounds: readonly number[];
  private readonly root: SchemaTree;
  private readonly range?: RangeIndex;
  private pages = { group: 0, byColumn: [] as ChunkPages[] };
  /** For each column, the latest answer of `possibleCells`, and the chunk that it is about. */
  private readonly possible: { pages: ChunkPages; cells: unknown[] | undefined }[] = [];

  private constructor(
    readonly path: string,
    /** Of the footer, which holds the place, size and statistics of every column chunk. */
    readonly checksum: number,
    private readonly metadata: FileMetaData,
  ) {
    for (const element of metadata.schema) {
      // hyparquet scales decimals and dates by their older annotation alone.
      const logical = element.logical_type;
      if (logical?.type === 'DECIMAL') Object.assign(element, { converted_type: 'DECIMAL', scale: logical.scale });
      if (logical?.type === 'DATE') element.converted_type = 'DATE';
    }
    let rows = 0;
    this.bounds = [0, ...metadata.row_groups.map((group) => (rows += Number(group.num_rows)))];
    this.root = parquetSchema(metadata);
    const pandas = parseJson(metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value ?? '');
    const indexes = [(pandas as { index_columns?: unknown } | undefined)?.index_columns].flat();
    const extremes = extremesOf(metadata);
    const columns = this.root.children.map((child) => {
      const { name } = child.element;
      const type = indexes.includes(name) || /^__index_level_\d+__$/.test(name) ? INDEX : typeOf(child);
      return { name, type, extremes: extremes.get(name) ?? [] };
    });
    // As pyarrow does, it believes a range only if that has as many rows as the file.
    this.range = (indexes as ((RangeIndex & { stop: number }) | undefined)[]).find(
      (range) =>
        typeof range?.name === 'string' &&
        Math.ceil((range.stop - range.start) / range.step) === rows &&
        !columns.some(({ name }) => name === range.name),
    );
    if (this.range) columns.push({ name: this.range.name, type: INDEX, extremes: [] });
    this.columns = columns.map((column, index) => ({ ...column, index, cells: [] }));
  }

  static async open(files: Files, path: string, size: number): Promise<ParquetFile> {
    const tail = await readBytes(files, { path, start: Math.max(0, size - TAIL_BYTES), end: size });
    const magic = tail.toString('latin1', 4);
    if (magic === 'PARE') throw new InputError(`${path} is an encrypted Parquet file; save a plain copy`);
    if (magic !== 'PAR1') {
      throw new InputError(
        `${path} does not end as a Parquet file does; unpack it, or fetch it again if it was cut short`,
      );
    }
    const footer = await readBytes(files, {
      path,
      start: Math.max(0, size - TAIL_BYTES - tail.readUInt32LE()),
      end: size,
    });
    const { latest } = ParquetFile;
    const checksum = crc32(footer);
    if (latest?.path === path && latest.checksum === checksum) return latest;
    try {
      return (ParquetFile.latest = new ParquetFile(path, checksum, parquetMetadata(new Uint8Array(footer).buffer)));
    } catch (error) {
      throw unreadable(path, error);
    }
  }

  /** One column's cells in some rows of one row group. Given `doubles`, it puts numbers there, with NaN for a missing one. */
  async read(
    files: Files,
    index: number,
    start: number,
    end: number,
    doubles?: Float64Array,
  ): Promise<ArrayLike<unknown>> {
    const { range } = this;
    const [length, node] = [end - start, this.root.children[index]];
    if (!node) return Float64Array.from({ length }, (_, i) => range!.start + (start + i) * range!.step);
    const type = typeOf(node);
    if (type === 'nested') return Array.from({ length }).fill([]);

    const cells = doubles && type !== 'text' ? doubles : [];
    const first = this.bounds[this.groupOf(start)]!;
    await this.inChunk(files, index, start, (read, pages, { codec }) =>
      pages.decode(read, start - first, end - first, new ColumnCells(cells, this.root, node, codec)),
    );
    return cells;
  }

  /** A list that holds every cell of a column in the row group of `row`, if one can be had without reading the rows. */
  async possibleCells(files: Files, index: number, row: number): Promise<unknown[] | undefined> {
    const node = this.root.children[index];
    if (!node || typeOf(node) === 'nested') return undefined;
    return this.inChunk(files, index, row, async (read, pages, { codec, statistics }) => {
      if (this.possible[index]?.pages === pages) return this.possible[index].cells;
      const into = new ColumnCells([], this.root, node, codec);
      await pages.readDictionary(read, into);
      const isFull = node.element.repetition_type === 'REQUIRED' || statistics?.null_count === 0n;
      const cells = into.dictionary && [...(into.dictionary as unknown[]), ...(isFull ? [] : [null])];
      this.possible[index] = { pages, cells };
      return cells;
    });
  }

  private groupOf(row: number): number {
    return this.bounds.findLastIndex((bound) => bound <= row);
  }

  private async inChunk<T>(
    files: Files,
    index: number,
    row: number,
    use: (read: ReadBytes, pages: ChunkPages, chunk: ColumnMetaData) => Promise<T>,
  ): Promise<T> {
    const [{ path }, { element }] = [this, this.root.children[index]!];
    // A failure to read may pass, and so must not be taken for a damaged file.
    let failure: unknown;
    const read = (from: number, to: number) =>
      readBytes(files, { path, start: from, end: to }).catch((error: unknown) =>
        Promise.reject((failure = error) as Error),
      );
    try {
      const group = this.groupOf(row);
      const chunk = this.metadata.row_groups[group]!.columns.find(
        (column) => column.meta_data?.path_in_schema[0] === element.name,
      )!.meta_data!;
      if (this.pages.group !== group) this.pages = { group, byColumn: [] };
      return await use(read, (this.pages.byColumn[index] ??= new ChunkPages(chunk)), chunk);
    } catch (error) {
      const where = `${path}, column ${quote(element.name)}`;
      if (error instanceof NotUtf8)
        throw new InputError(`${where}: its bytes are not UTF-8; write it as text, in hex if it is binary`);
      throw failure ?? unreadable(`${where},`, error);
    }
  }
}

/** Of the first row group, for columns of text, of truths and of 64-bit integers. */
function extremesOf({ row_groups: [group] }: FileMetaData): Map<string, string[]> {
  return new Map(
    group?.columns.map(({ meta_data: chunk }) => {
      const values = [chunk?.statistics?.min_value, chunk?.statistics?.max_value];
      const exact = values.filter((value) => ['string', 'boolean', 'bigint'].includes(typeof value));
      return [chunk?.path_in_schema.join('.') ?? '', exact.map(String)];
    }),
  );
}

function unreadable(what: string, error: unknown): InputError {
  return new InputError(
    `${what} cannot be read as Parquet (${(error as Error).message}); fetch or write the file again`,
  );
}
