import { fileChanged, inspectFile } from '../byte-range.js';
import { POINT } from '../cell.js';
import type { Field, TakeRow } from '../dense/fields.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { cutRows } from '../partition-count.js';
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
          const needed = survey.fields.map(({ categorical }) => (categorical || survey.dropMissing) && { categorical });
          if (survey.watched.length > 0) await eachRow(file, whole, needed, survey.see.bind(survey));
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
    const needed = builder.fields.map(({ categories }) => ({ categorical: categories !== undefined }));
    await eachRow(file, piece, needed, builder.add.bind(builder));
  },
};

async function eachRow(
  file: ParquetFile,
  piece: ParquetPiece,
  needed: readonly (Pick<Field, 'categorical'> | false)[],
  take: TakeRow,
): Promise<void> {
  const binding = { indexes: needed.map((_, i) => i), format: POINT };
  const fields = binding.indexes.filter((i) => needed[i]);
  const batchRows = Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_CELLS / fields.length));
  const cells: unknown[] = needed.map(() => undefined);
  let row = piece.start;
  const where = () => `${file.path}, row ${row + 1}`;
  while (row < piece.end) {
    const start = row;
    const end = Math.min(
      piece.end,
      start + batchRows,
      file.bounds.find((bound) => bound > start)!,
    );
    const columns: ArrayLike<unknown>[] = [];
    for (const i of fields) {
      const pack = !(needed[i] as Field).categorical;
      columns.push(await file.read(piece.indexes[i]!, start, end, pack));
    }
    for (; row < end; row++) {
      for (let i = 0; i < fields.length; i++) cells[fields[i]!] = columns[i]![row - start];
      take(cells, binding, where);
    }
  }
}
