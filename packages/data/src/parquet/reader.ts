import { fileChanged, inspectFile } from '../byte-range.js';
import { POINT } from '../cell.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { cutRows } from '../partition-count.js';
import type { RowSink } from '../sink.js';
import { ParquetFile } from './file.js';

interface ParquetPiece {
  readonly path: string;
  readonly size: number;
  readonly checksum: number;
  /** The column of each field. */
  readonly indexes: readonly number[];
  /** Rows of the file. */
  readonly start: number;
  readonly end: number;
}

/** The most cells that are decoded at once, unless that leaves fewer rows than a page usually has. */
const BATCH_CELLS = 1024 * 1024;
const MIN_BATCH_ROWS = 32_768;

export const reader: DenseReader<ParquetPiece> = {
  scanner(_, { files }) {
    const scanned: { whole: ParquetPiece; firstRow: number }[] = [];
    let rows = 0;
    return {
      async open(path): Promise<OpenFile | string> {
        const { size } = await inspectFile(path);
        if (size === 0) return `${path} is empty`;
        const file = await ParquetFile.open(files, path, size);
        const end = file.bounds.at(-1)!;
        if (end === 0) return `${path} has no rows`;
        const scan: OpenFile['scan'] = async (indexes, survey) => {
          const whole = { path, size, checksum: file.checksum, indexes, start: 0, end };
          scanned.push({ whole, firstRow: rows });
          rows += end;
          if (survey.watched.length > 0)
            await eachBatch(file, whole, survey.needed, survey.numeric, survey.seeColumns.bind(survey));
          return {};
        };
        return { path, columns: file.columns, scan };
      },
      rows: () => rows,
      cut: (count) =>
        cutRows(rows, count).map((part) =>
          scanned
            .map(({ whole, firstRow }) => ({
              ...whole,
              start: Math.max(0, part.start - firstRow),
              end: Math.min(whole.end, part.end - firstRow),
            }))
            .filter(({ start, end }) => start < end),
        ),
    };
  },

  async load(piece, files, builder) {
    const { path, size, checksum } = piece;
    // A file that has gone is reported by the read.
    if ((await files.size(path).catch(() => size)) !== size) throw fileChanged(path);
    const file = await ParquetFile.open(files, path, size);
    if (file.checksum !== checksum) throw fileChanged(path);
    await eachBatch(file, piece, [...piece.indexes.keys()], builder.numeric, builder.addColumns.bind(builder));
  },
};

async function eachBatch(
  file: ParquetFile,
  piece: ParquetPiece,
  fields: readonly number[],
  numeric: readonly boolean[],
  take: RowSink['addColumns'],
): Promise<void> {
  const binding = { indexes: [...piece.indexes.keys()], format: POINT, typed: true };
  const batchRows = Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_CELLS / fields.length));
  for (let row = piece.start; row < piece.end;) {
    const start = row;
    row = Math.min(
      piece.end,
      start + batchRows,
      file.bounds.find((bound) => bound > start)!,
    );
    const columns: ArrayLike<unknown>[] = [];
    for (const i of fields) {
      const index = piece.indexes[i]!;
      columns[i] = await file.read(index, start, row, numeric[i]! || file.columns[index]!.type === 'times');
    }
    take(columns, binding, (at) => `${file.path}, row ${start + at + 1}`);
  }
}
