import type { Files } from '#api';
import { OBJECTS } from '#cells';
import { fileChanged, inspectFile } from '../byte-range.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { withFolderColumns } from '../folder-columns.js';
import type { FolderCell } from '../folder-columns.js';
import { cutRows } from '../partition-count.js';
import { plainNumbers } from '../sink.js';
import type { RowSink } from '../sink.js';
import { ParquetFile } from './file.js';

interface ParquetPiece {
  readonly path: string;
  readonly size: number;
  readonly checksum: number;
  /** For each field its column, or what a folder's name says. */
  readonly sources: readonly (number | FolderCell)[];
  /** Rows of the file. */
  readonly start: number;
  readonly end: number;
}

/** The most cells that are decoded at once, unless that leaves fewer rows than a page usually has. */
const BATCH_CELLS = 4 * 1024 * 1024;
/** A cell that is not packed as a double takes about this many times the memory. */
const LOOSE_CELL = 8;
const READ_AHEAD = 4;
const MIN_BATCH_ROWS = 32_768;

export const reader: DenseReader<ParquetPiece> = {
  scanner(_, { files }) {
    const scanned: { whole: ParquetPiece; firstRow: number }[] = [];
    const piecesOf = (from: number, to: number) =>
      scanned
        .map(({ whole, firstRow }) => ({
          ...whole,
          start: Math.max(0, from - firstRow),
          end: Math.min(whole.end, to - firstRow),
        }))
        .filter(({ start, end }) => start < end);
    const index = { rows: 0, skip: () => index.rows++, cut: (count: number) => cutRows(index.rows, count, piecesOf) };
    return {
      index,
      async open(path): Promise<OpenFile | string> {
        const { size } = await inspectFile(files, path);
        if (size === 0) return `${path} is empty`;
        const file = await ParquetFile.open(files, path, size);
        const end = file.bounds.at(-1)!;
        if (end === 0) return `${path} has no rows`;
        const { columns, sourceOf } = withFolderColumns(path, file.columns);
        const scan: OpenFile['scan'] = async (indexes, survey) => {
          const whole = { path, size, checksum: file.checksum, sources: indexes.map(sourceOf), start: 0, end };
          scanned.push({ whole, firstRow: index.rows });
          index.rows += end;
          await eachBatch(
            files,
            file,
            whole,
            plainNumbers(survey),
            () => survey.needed,
            survey.seeColumns.bind(survey),
          );
          return {};
        };
        return { path, columns, scan };
      },
    };
  },

  async load(piece, files, sink) {
    const { path, size, checksum } = piece;
    // A file that has gone is reported by the read.
    if ((await files.size(path).catch(() => size)) !== size) throw fileChanged(path);
    const file = await ParquetFile.open(files, path, size);
    if (file.checksum !== checksum) throw fileChanged(path);
    const isTimes = (source: number | FolderCell) =>
      typeof source === 'number' && file.columns[source]!.type === 'times';
    const packed = piece.sources.map((source, i) => sink.numeric[i]! || (sink.dated?.[i] === true && isTimes(source)));
    await eachBatch(files, file, piece, packed, () => [...piece.sources.keys()], sink.addColumns.bind(sink));
  },
};

/** `needed` gives the fields to read. It is asked before each batch, and with none the reading ends. */
async function eachBatch(
  files: Files,
  file: ParquetFile,
  piece: ParquetPiece,
  packed: readonly boolean[],
  needed: () => readonly number[],
  take: RowSink['addColumns'],
): Promise<void> {
  const { sources } = piece;
  for (let row = piece.start; row < piece.end && needed().length > 0;) {
    const [start, fields] = [row, needed()];
    const rowCells = fields.reduce((cells, field) => cells + (packed[field] ? 1 : LOOSE_CELL), 0);
    const batchRows = Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_CELLS / rowCells));
    row = Math.min(
      piece.end,
      start + batchRows,
      file.bounds.find((bound) => bound > start)!,
    );
    const columns = Array.from<ArrayLike<unknown>>({ length: sources.length });
    const doubles = slabOf(fields.filter((field) => packed[field]).length * (row - start));
    let used = 0;
    const read = async (field: number) => {
      const source = sources[field]!;
      if (typeof source !== 'number') return Array.from({ length: row - start }).fill(source.value);
      return file.read(
        files,
        source,
        start,
        row,
        packed[field] ? doubles.subarray(used, (used += row - start)) : undefined,
      );
    };
    // One column is decoded while the next ones are fetched. Their failures wait until they are asked for.
    const coming: Promise<ArrayLike<unknown>>[] = [];
    for (const [i, field] of fields.entries()) {
      for (const next of fields.slice(coming.length, i + READ_AHEAD))
        coming[coming.push(read(next)) - 1]!.catch(() => {});
      columns[field] = await coming[i]!;
    }
    take(columns, OBJECTS, (i) => `${file.path}, row ${start + i + 1}`);
    spare = new WeakRef(doubles);
  }
}

/** Fresh memory for each batch costs more than decoding it. A batch in use is never the spare. */
let spare: WeakRef<Float64Array> | undefined;

function slabOf(length: number): Float64Array {
  const slab = spare?.deref();
  spare = undefined;
  return slab && slab.length >= length ? slab : new Float64Array(length);
}
