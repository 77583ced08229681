import type { ColumnMetaData, DecodedArray, PageHeader } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert } from 'hyparquet/src/convert.js';
import type { Decoder } from './values.js';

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

const WINDOW_BYTES = 16 * 1024;

/**
 * The pages of one flat column in one row group. A row group may hold a million rows and most writers leave out the
 * page index, so it steps from header to header, and reads and decodes only the pages that are asked for.
 */
export class ChunkPages {
  private readonly pages: Page[] = [];
  private readonly start: number;
  private readonly end: number;

  constructor(metadata: ColumnMetaData) {
    this.start = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
    this.end = this.start + Number(metadata.total_compressed_size);
  }

  /** Gives `take` the values from row `from` up to `to`, a page at a time. */
  async decode(
    read: ReadBytes,
    decoder: Decoder,
    [from, to]: readonly [number, number],
    take: (values: DecodedArray) => void,
  ): Promise<void> {
    let [window, windowAt] = [Buffer.alloc(0) as Buffer, 0];
    const bytesAt = async (start: number, length: number) => {
      const end = Math.min(this.end, start + length);
      if (start < windowAt || end > windowAt + window.length) {
        [window, windowAt] = [await read(start, Math.min(this.end, Math.max(end, start + WINDOW_BYTES))), start];
      }
      const bytes = window.subarray(start - windowAt, end - windowAt);
      return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
    };
    const valuesOf = async ({ header, start, end }: Page, dictionary?: DecodedArray) =>
      readPage(await bytesAt(start, end - start), header, decoder, dictionary, 0).data ?? [];

    let dictionary: DecodedArray | undefined;
    for (let i = 0, row = from; row < to; i++) {
      const page = (this.pages[i] ??= await this.pageAfter(this.pages[i - 1], bytesAt));
      if (page.endRow <= row) continue;
      const { encoding } = (page.header.data_page_header ?? page.header.data_page_header_v2)!;
      if (encoding.endsWith('_DICTIONARY')) dictionary ??= convert(await valuesOf(this.pages[0]!), decoder);
      const values = await valuesOf(page, dictionary);
      if (values.length !== page.endRow - page.firstRow) throw new Error('rows are missing');
      const [first, last] = [row - page.firstRow, (row = Math.min(to, page.endRow)) - page.firstRow];
      take(Array.isArray(values) ? values.slice(first, last) : values.subarray(first, last));
    }
  }

  private async pageAfter(
    previous: Page | undefined,
    bytesAt: (start: number, length: number) => Promise<{ view: DataView; offset: number }>,
  ): Promise<Page> {
    const [at, firstRow] = previous ? [previous.end, previous.endRow] : [this.start, 0];
    // A header's length is not stored, and its statistics may hold long text.
    for (let length = 1024; ; length *= 16) {
      const reader = await bytesAt(at, length);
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
