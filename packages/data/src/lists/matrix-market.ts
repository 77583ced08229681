import { InputError } from '#api';
import { isMatrixMarket } from '../csv/header.js';
import { faultAt, isWhole } from '../csv/sample.js';
import type { OpenFile } from '../dense/reader.js';

/** What the banner and the size line of a Matrix Market file say. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly entries: number;
  /** How many numbers follow an entry's place: none in a pattern, and two for a complex number. */
  readonly values: number;
  /** An entry off the diagonal also stands for its mirror image, with its value times this. 0 if it does not. */
  readonly mirror: number;
}

const BANNER =
  /^\S+ ?(?:MatrixMarket)?\s+matrix\s+coordinate\s+(real|double|integer|complex|pattern)\s+(general|symmetric|skew-symmetric|hermitian)\b/i;
const MAX_SIZE = 100_000_000;

export function matrixOf({ path, text }: OpenFile): Matrix | undefined {
  if (!text || !isMatrixMarket(text)) return undefined;
  const [banner, size] = [text.comments[0]!, text.above[0]!];
  const [, field, symmetry] = BANNER.exec(banner.text.toLowerCase()) ?? [];
  if (!field) {
    throw new InputError(
      `${path}: only a Matrix Market "matrix coordinate" file lists entries; write it from a sparse matrix, ` +
        'as scipy.io.mmwrite does with a coo_matrix',
    );
  }
  const [rows = 0, columns = 0, entries = 0] = size.cells.map(Number);
  if (size.cells.length !== 3 || !size.cells.every(isWhole) || (symmetry !== 'general' && rows !== columns)) {
    throw faultAt(path, size, `is not the rows, columns and entries of a ${symmetry} matrix; correct it`);
  }
  if (Math.max(rows, columns) > MAX_SIZE) throw faultAt(path, size, `is over the limit of ${MAX_SIZE} rows or columns`);
  const mirror = symmetry === 'general' ? 0 : symmetry === 'skew-symmetric' ? -1 : 1;
  return { rows, columns, entries, values: field === 'pattern' ? 0 : field === 'complex' ? 2 : 1, mirror };
}

export function checkEntries(path: string, { entries }: Matrix, count: number): void {
  if (count === entries) return;
  throw new InputError(
    `${path} has ${count} entries, but its size line says ${entries}; fetch it again, or correct that line`,
  );
}
