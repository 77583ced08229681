import { isUtf8 } from 'node:buffer';
import { InputError } from '#api';
import type { Files } from '#api';
import { isNumber, quote } from '#cells';
import { DROP } from '../cell.js';
import type { RowSink } from '../sink.js';
import { readSegment } from '../text/segment.js';
import type { Segment } from '../text/segment.js';
import { CellCursor } from './cells.js';
import { fieldsIn } from './layout.js';
import type { Layout } from './layout.js';
import { PlainRowReader } from './plain-row.js';
import type { CsvSyntax } from './sample.js';

export interface CsvPiece extends Segment {
  readonly syntax: CsvSyntax;
  readonly layout: Layout;
}

export function loadCsv(piece: CsvPiece, files: Files, sink: RowSink): Promise<void> {
  const plain = new PlainRowReader(piece.syntax, piece.layout, sink);
  const cursor = new CellCursor(piece.syntax);
  return readSegment(piece, files, ({ bytes, records }) => {
    plain.valid = isUtf8(bytes);
    for (const { start, end, line, blank } of records) {
      if (blank || sink.passes?.()) continue;
      if (plain.read(bytes, start, end)) sink.keep();
      else parseRow(bytes.subarray(start, end), line, piece, cursor, sink);
    }
  });
}

function parseRow(bytes: Buffer, line: number, piece: CsvPiece, cursor: CellCursor, sink: RowSink): void {
  const { path, layout, syntax } = piece;
  const { least, most, expected, firstLine } = layout;
  const where = () => `${path}, line ${line}`;
  const { cells, wellQuoted } = cursor.split(bytes, 0, bytes.length);
  if (!wellQuoted) throw new InputError(`${where()}: text follows a closing quote; write a quote inside quotes as ""`);
  const filled = cells.findLastIndex((cell) => cell.trim()) + 1;

  // With a cell too few or too many, there is no telling which column each of the others belongs to.
  const short = cells.length < least;
  if (short && sink.dropMissing) return sink.drop();
  if (short || filled > most) {
    const count = short ? cells.length : filled;
    const has = `has ${count} ${count === 1 ? 'cell' : 'cells'}`;
    if (expected) throw new InputError(`${where()}: the row ${has}${expected}`);
    const fix = short
      ? `complete the row, or ${DROP}`
      : `put quotes around a cell that holds ${quote(syntax.separator)}`;
    throw new InputError(`${where()}: ${quote(bytes.toString())} ${has}, but the table has ${most} columns; ${fix}`);
  }
  try {
    sink.add(fieldsIn(bytes, cells, layout, where), layout.binding, where);
  } catch (error) {
    const couldBeNames = line === firstLine && (line === 1 || !cells.some(isNumber));
    if (!couldBeNames || !(error instanceof InputError) || !error.message.includes('not a number')) throw error;
    throw new InputError(`${error.message}; if this line names the columns, set --header-line ${line}`);
  }
}
