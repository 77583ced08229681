import { InputError } from '#api';
import { quote } from '../messages.js';
import { isMissing, isNumber, parseNumber } from '../numbers.js';
import type { CsvPart } from './plan.js';

const DROP = 'pass --drop-missing to leave out such rows';
const LEDGER_NEGATIVE = /^\s*(\(\d[\d.,]*\)|\d[\d.,]*-)\s*$/;

/** Writes a row's numbers from `values[at]` on. It returns false for a row to drop. */
export function readRow(cells: string[], line: number, part: CsvPart, values: Float64Array, at: number): boolean {
  const { width, indexes, format } = part;
  // With a cell too few or too many, there is no telling which column each of the others belongs to.
  if (cells.length < width) {
    if (part.dropMissing) return false;
    throw wrongWidth(cells, line, part, `complete the row, or ${DROP}`);
  }
  if (cells.length > width && cells.slice(width).some((cell) => cell.trim())) {
    throw wrongWidth(cells, line, part, `put quotes around a cell that holds ${quote(part.separator)}`);
  }
  for (let i = 0; i < indexes.length; i++) {
    const cell = cells[indexes[i]!]!;
    const value = parseNumber(cell, format);
    if (Number.isNaN(value)) {
      // A number in another notation is not missing: dropping those would bias the data.
      if (part.dropMissing && !isNumber(cell) && !LEDGER_NEGATIVE.test(cell)) return false;
      throw new InputError(
        `${part.path}, line ${line}, column ${quote(part.features[i]!)}: ${diagnose(cell, line, part)}`,
      );
    }
    values[at + i] = value;
  }
  return true;
}

function wrongWidth(cells: string[], line: number, { path, width, separator }: CsvPart, fix: string): InputError {
  const found = cells.length === 1 ? '1 cell' : `${cells.length} cells`;
  return new InputError(
    `${path}, line ${line}: ${quote(cells.join(separator))} has ${found}, but the table has ${width} columns; ${fix}`,
  );
}

function diagnose(cell: string, line: number, { format, from }: CsvPart): string {
  if (isMissing(cell)) return `the value is missing${cell.trim() && ` (${quote(cell)})`}; fill it in, or ${DROP}`;
  if (LEDGER_NEGATIVE.test(cell)) return `${quote(cell)} is not a number; write a negative one with a minus in front`;
  if (isNumber(cell)) {
    return (
      `${quote(cell)} is unclear where the decimal mark is "${format.decimal}"; ` +
      'write every number one way, and name the mark with --decimal'
    );
  }
  const header =
    from.row === 0 && line === from.line ? `; if this line names the columns, set --header-line ${line}` : '';
  return `${quote(cell)} is not a number; correct it, choose other --columns, or ${DROP}${header}`;
}
