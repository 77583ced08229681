import type { CompressionCodec, DecodedArray, PageHeader, SchemaTree } from 'hyparquet';
import { readPage } from 'hyparquet/src/column.js';
import { convert } from 'hyparquet/src/convert.js';
import { decompressPage, readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { decoderOf, exactCell } from './values.js';
import type { Decoder } from './values.js';

type Values = ArrayLike<unknown>;

/** Gathers some rows of one flat column from its pages. If `cells` are doubles, a missing one is NaN. */
export class ColumnCells {
  private readonly decoder: Decoder;
  /** For the values of a page that has no nulls. */
  private readonly required: Decoder;
  dictionary?: Values;
  private count = 0;

  constructor(
    readonly cells: Float64Array | unknown[],
    root: SchemaTree,
    private readonly node: SchemaTree,
    codec: CompressionCodec,
  ) {
    this.decoder = decoderOf([root, node], codec, cells instanceof Float64Array);
    const element = { ...node.element, repetition_type: 'REQUIRED' } as const;
    this.required = { ...this.decoder, schemaPath: [root, { ...node, element }] };
  }

  setDictionary(bytes: Buffer, header: PageHeader): void {
    // That of a column of nulls is empty, which the LZ4 decoder takes for damage.
    const isEmpty = header.uncompressed_page_size === 0;
    this.dictionary = this.finish(isEmpty ? [] : readPage(readerOf(bytes), header, this.decoder, undefined, 0).data!);
  }

  /** Appends the rows of a page from `first` up to `last`. */
  append(bytes: Buffer, header: PageHeader, first: number, last: number): void {
    const { cells, count } = this;
    const { definitionLevels: levels, dataPage } = this.unpack(bytes, header);
    const { encoding, num_values: rows } = (header.data_page_header ?? header.data_page_header_v2)!;
    const codes = encoding.endsWith('_DICTIONARY') ? (dataPage as ArrayLike<number>) : undefined;
    const values = codes ? this.dictionary! : this.finish(dataPage);
    const isFull = dataPage.length === rows;
    if (!isFull && levels.length !== rows) throw new Error('rows are missing');
    this.count += last - first;
    if (isFull && cells instanceof Float64Array) {
      if (codes) gather(cells.subarray(count, this.count), values as Float64Array, codes, first);
      else cells.set((values as Float64Array).subarray(first, last), count);
      return;
    }
    const missing = cells instanceof Float64Array ? NaN : null;
    for (let row = isFull ? first : 0, next = row; row < last; row++) {
      const at = isFull || levels[row] ? next++ : -1;
      if (row >= first) (cells as unknown[])[count + row - first] = at < 0 ? missing : values[codes ? codes[at]! : at];
    }
  }

  private unpack(bytes: Buffer, header: PageHeader) {
    const { decoder } = this;
    const form = header.data_page_header;
    if (!form) return readDataPageV2(bytes, header, decoder);
    const page = decompressPage(bytes, header.uncompressed_page_size, decoder.codec, decoder.compressors);
    // Most writers allow nulls in every column. With none, the levels are one run of ones, which need not be expanded.
    if (this.node.element.repetition_type === 'OPTIONAL') {
      const reader = { ...readerOf(page), offset: 4 };
      if (readVarInt(reader) === 2 * form.num_values && page[reader.offset] === 1) {
        const values = page.subarray(4 + reader.view.getUint32(0, true));
        const isDoubles = form.encoding === 'PLAIN' && this.node.element.type === 'DOUBLE';
        if (!isDoubles || page === bytes || page.byteOffset % 8 !== 0 || values.length !== 8 * form.num_values) {
          return readDataPage(values, form, this.required);
        }
        // The page is ours, so its doubles are aligned where they lie, and not in a copy for the collector to free.
        page.copyWithin(0, page.length - values.length);
        return { definitionLevels: [], dataPage: new Float64Array(page.buffer, page.byteOffset, form.num_values) };
      }
    }
    return readDataPage(page, form, decoder);
  }

  private finish(stored: DecodedArray): Values {
    const values = convert(stored, this.decoder);
    if (!(this.cells instanceof Float64Array)) {
      return Array.from(values as Values, (value) => exactCell(value, this.node.element));
    }
    if (!Array.isArray(values) && typeof values[0] === 'number') return values;
    const numbers = new Float64Array(values.length);
    for (let i = 0; i < values.length; i++) numbers[i] = Number(values[i]);
    return numbers;
  }
}

export function readerOf(bytes: Uint8Array): { view: DataView; offset: number } {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

function gather(cells: Float64Array, dictionary: Float64Array, codes: ArrayLike<number>, first: number): void {
  for (let i = 0; i < cells.length; i++) cells[i] = dictionary[codes[first + i]!]!;
}
