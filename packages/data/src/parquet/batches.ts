import type { Files } from '#api';
import { OBJECTS } from '#cells';
import type { FolderCell } from '../folder-columns.js';
import { inOrderOf } from '../look-ahead.js';
import { plainNumbers } from '../sink.js';
import type { RowSink, RowWatch } from '../sink.js';
import type { ParquetFile } from './file.js';

export interface ParquetPiece {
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

/** Reads a piece of a file some rows at a time. `packed` says of each field whether its cells are wanted as doubles. */
class Batches {
  start: number;
  end: number;

  constructor(
    private readonly files: Files,
    private readonly file: ParquetFile,
    private readonly piece: ParquetPiece,
    private readonly packed: readonly boolean[],
  ) {
    this.start = this.end = piece.start;
  }

  readonly where = (row: number): string => `${this.file.path}, row ${this.start + row + 1}`;

  /** Moves on to as many rows as suit `fields`, within one row group. False at the piece's end. */
  next(fields: readonly number[], mostRows = Infinity): boolean {
    const rowCells = fields.reduce((cells, field) => cells + (this.packed[field] ? 1 : LOOSE_CELL), 0);
    const rows = Math.min(mostRows, Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_CELLS / rowCells)));
    const start = (this.start = this.end);
    if (start >= this.piece.end || fields.length === 0) return false;
    this.end = Math.min(
      this.piece.end,
      start + rows,
      this.file.bounds.find((bound) => bound > start)!,
    );
    return true;
  }

  async possibleCells(field: number): Promise<unknown[] | undefined> {
    const source = this.piece.sources[field]!;
    if (typeof source !== 'number') return [source.value];
    return this.file.possibleCells(this.files, source, this.start);
  }

  /** The columns are good only until `take` is done with them. */
  async read(fields: readonly number[], take: (columns: ArrayLike<unknown>[]) => unknown): Promise<void> {
    const {
      files,
      file,
      packed,
      start,
      end,
      piece: { sources },
    } = this;
    const columns = Array.from<ArrayLike<unknown>>({ length: sources.length });
    const doubles = slabOf(fields.filter((field) => packed[field]).length * (end - start));
    let used = 0;
    const read = async (field: number) => {
      const source = sources[field]!;
      if (typeof source !== 'number') return Array.from({ length: end - start }).fill(source.value);
      const own = packed[field] ? doubles.subarray(used, (used += end - start)) : undefined;
      return file.read(files, source, start, end, own);
    };
    // One column is decoded while the next ones are fetched.
    let i = 0;
    for await (const cells of inOrderOf(fields, read, READ_AHEAD)) columns[fields[i++]!] = cells;
    await take(columns);
    spare = new WeakRef(doubles);
  }
}

export async function loadPiece(
  files: Files,
  file: ParquetFile,
  piece: ParquetPiece,
  packed: readonly boolean[],
  sink: RowSink,
): Promise<void> {
  const [batches, fields] = [new Batches(files, file, piece, packed), [...piece.sources.keys()]];
  while (batches.next(fields))
    await batches.read(fields, (columns) => sink.addColumns(columns, OBJECTS, batches.where));
}

/**
 * The driver reads as little as it can. Rows whose dictionaries hold nothing new are passed over, and the columns that
 * could make a row be dropped are read only beside something new. Most of that is in the first rows, which go alone.
 */
export async function surveyPiece(
  files: Files,
  file: ParquetFile,
  piece: ParquetPiece,
  survey: RowWatch,
): Promise<void> {
  const batches = new Batches(files, file, piece, plainNumbers(survey));
  const hasNoNews = async (field: number): Promise<boolean> => {
    const cells = await batches.possibleCells(field);
    return cells !== undefined && survey.knowsAll(field, cells);
  };
  while (batches.next(survey.needed, batches.end === 0 ? MIN_BATCH_ROWS : Infinity)) {
    const { watched, needed } = survey;
    if ((await Promise.all(watched.map(hasNoNews))).every(Boolean)) continue;
    await batches.read(watched, (columns) => {
      const rest = needed.filter((field) => !watched.includes(field));
      const wanted = rest.length > 0 && watched.some((field) => survey.needsOthers(field, columns[field]!)) ? rest : [];
      return batches.read(wanted, (others) => {
        for (const field of wanted) columns[field] = others[field]!;
        survey.seeColumns(columns, OBJECTS, batches.where);
      });
    });
  }
}

/** Fresh memory for each batch costs more than decoding it. A batch in use is never the spare. */
let spare: WeakRef<Float64Array> | undefined;

function slabOf(length: number): Float64Array {
  const slab = spare?.deref();
  spare = undefined;
  return slab && slab.length >= length ? slab : new Float64Array(length);
}
