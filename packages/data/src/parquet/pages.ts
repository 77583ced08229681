import type { ColumnMetaData, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { readerOf } from './column-cells.js';
import type { ColumnCells } from './column-cells.js';

/** Gives exactly these bytes of the file, or fewer at its end. */
export type ReadBytes = (start: number, end: number) => Promise<Buffer>;

interface Page {
  readonly header: PageHeader;
  /** Where its data lies in the file. */
  readonly start: number;
  readonly end: number;
  /** Rows of the row group. */
  readonly firstRow: number;
  readonly endRow: number;
}

const WINDOW_BYTES = 4096;
const MAX_AHEAD_BYTES = 4 * 1024 * 1024;

/**
 * The pages of one flat column in one row group. A row group may hold a million rows and most writers leave out the
 * page index, so it steps from header to header, and reads and decodes only the pages that are asked for.
 */
export class ChunkPages {
  private readonly pages: Page[] = [];
  private readonly start: number;
  private readonly end: number;

  constructor(private readonly metadata: ColumnMetaData) {
    this.start = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
    this.end = this.start + Number(metadata.total_compressed_size);
  }

  /** Gives `into` the dictionary, if the footer says that every value of the chunk is in it. */
  async readDictionary(read: ReadBytes, into: ColumnCells): Promise<void> {
    const kinds = this.metadata.encoding_stats?.filter(({ page_type: type }) => type !== 'DICTIONARY_PAGE') ?? [];
    if (kinds.length === 0 || !kinds.every(({ encoding }) => encoding.endsWith('_DICTIONARY'))) return;
    const bytesAt = this.windowOn(read);
    const { start, end, header } = (this.pages[0] ??= await this.pageAfter(undefined, bytesAt));
    if (header.dictionary_page_header) into.setDictionary(await bytesAt(start, end - start), header);
  }

  /** Appends the rows from `from` up to `to`. */
  async decode(read: ReadBytes, from: number, to: number, into: ColumnCells): Promise<void> {
    const bytesAt = this.windowOn(read);
    for (let i = 0, row = from; row < to; i++) {
      const page = (this.pages[i] ??= await this.pageAfter(this.pages[i - 1], bytesAt));
      const { header, start, end, firstRow, endRow } = page;
      if (endRow <= row) continue;
      const { encoding } = (header.data_page_header ?? header.data_page_header_v2)!;
      if (encoding.endsWith('_DICTIONARY') && !into.dictionary) {
        const dictionary = this.pages[0]!;
        into.setDictionary(await bytesAt(dictionary.start, dictionary.end - dictionary.start), dictionary.header);
      }
      // One read usually serves all the pages, if they are alike.
      const ahead = Math.max(0, Math.ceil((to - endRow) / (endRow - firstRow))) * (end - start);
      const bytes = await bytesAt(start, end - start, Math.min(ahead, MAX_AHEAD_BYTES));
      into.append(bytes, header, row - firstRow, Math.min(to, endRow) - firstRow);
      row = endRow;
    }
  }

  /** Reads a little more than it is asked for, and serves what it can from that. */
  private windowOn(read: ReadBytes): (start: number, length: number, ahead?: number) => Promise<Buffer> {
    let window: Buffer = Buffer.alloc(0);
    let windowAt = 0;
    return async (start: number, length: number, ahead = 0) => {
      const end = Math.min(this.end, start + length);
      if (start < windowAt || end > windowAt + window.length) {
        [window, windowAt] = [await read(start, Math.min(this.end, end + ahead + WINDOW_BYTES)), start];
      }
      return window.subarray(start - windowAt, end - windowAt);
    };
  }

  private async pageAfter(
    previous: Page | undefined,
    bytesAt: (start: number, length: number) => Promise<Buffer>,
  ): Promise<Page> {
    const [at, firstRow] = previous ? [previous.end, previous.endRow] : [this.start, 0];
    // A header's length is not stored, and its statistics may hold long text.
    for (let length = 1024; ; length *= 16) {
      const reader = readerOf(await bytesAt(at, length));
      const header = headerIn(reader);
      if (header) {
        const start = at + reader.offset;
        const rows = (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? 0;
        return { header, start, end: start + header.compressed_page_size, firstRow, endRow: firstRow + rows };
      }
      if (at + length >= this.end) throw new Error('a page is damaged');
    }
  }
}

function headerIn(reader: { view: DataView; offset: number }): PageHeader | undefined {
  try {
    const header = parquetHeader(reader);
    return header.compressed_page_size >= 0 ? header : undefined;
  } catch {
    return undefined;
  }
}
