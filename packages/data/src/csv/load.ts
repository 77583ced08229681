import { InputError } from '#api';
import type { Files } from '#api';
import { DROP } from '../cell.js';
import type { RowSink } from '../sink.js';
import { quote } from '../messages.js';
import { isNumber } from '../numbers.js';
import { readSegment } from '../text/segment.js';
import type { Segment } from '../text/segment.js';
import { splitRecord } from './cells.js';
import type { Layout } from './layout.js';
import { PlainRowReader } from './plain-row.js';

export interface CsvPiece extends Segment {
  readonly layout: Layout;
}

export function loadCsv(piece: CsvPiece, files: Files, builder: RowSink): Promise<void> {
  const plain = new PlainRowReader(piece.layout, builder);
  const distinct = new Set(piece.layout.indexes).size === piece.layout.indexes.length;
  return readSegment(piece, files, ({ bytes, records }) => {
    for (const { start, end, line, blank } of records) {
      if (blank) continue;
      if (distinct && plain.read(bytes, start, end)) builder.keep();
      else parseRow(bytes.subarray(start, end), line, piece, builder);
    }
  });
}

function parseRow(bytes: Buffer, line: number, { path, layout }: CsvPiece, builder: RowSink): void {
  const { separator, width, firstLine } = layout;
  const where = `${path}, line ${line}`;
  const { cells, wellQuoted } = splitRecord(bytes, separator);
  if (!wellQuoted) throw new InputError(`${where}: text follows a closing quote; write a quote inside quotes as ""`);

  // With a cell too few or too many, there is no telling which column each of the others belongs to.
  const short = cells.length < width;
  if (short && builder.dropMissing) return builder.drop();
  if (short || cells.slice(width).some((cell) => cell.trim())) {
    const found = cells.length === 1 ? '1 cell' : `${cells.length} cells`;
    const fix = short ? `complete the row, or ${DROP}` : `put quotes around a cell that holds ${quote(separator)}`;
    throw new InputError(
      `${where}: ${quote(cells.join(separator))} has ${found}, but the table has ${width} columns; ${fix}`,
    );
  }
  try {
    builder.add(cells, layout, () => where);
  } catch (error) {
    const couldBeNames = line === firstLine && (line === 1 || !cells.some(isNumber));
    if (!couldBeNames || !(error instanceof InputError) || !error.message.includes('not a number')) throw error;
    throw new InputError(`${error.message}; if this line names the columns, set --header-line ${line}`);
  }
}
