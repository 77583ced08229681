import { fileChanged, inspectFile } from '../byte-range.js';
import type { DenseReader, OpenFile } from '../dense/reader.js';
import { withFolderColumns } from '../folder-columns.js';
import type { FolderCell } from '../folder-columns.js';
import { cutRows } from '../partition-count.js';
import { loadPiece, surveyPiece } from './batches.js';
import type { ParquetPiece } from './batches.js';
import { ParquetFile } from './file.js';

export const reader: DenseReader<ParquetPiece> = {
  skims: true,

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
          await surveyPiece(files, file, whole, survey);
          return {};
        };
        const prepare: OpenFile['prepare'] = (indexes, { watched }) => {
          const stored = watched.map((field) => sourceOf(indexes[field]!)).filter((it) => typeof it === 'number');
          return Promise.all(stored.map((column) => file.possibleCells(files, column, 0)));
        };
        return { path, columns, prepare, scan };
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
    await loadPiece(files, file, piece, packed, sink);
  },
};
