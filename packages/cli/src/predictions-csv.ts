import Papa from 'papaparse';
import type { Lines, Predictions } from '#ml/model/kind.js';

/** A spreadsheet would run such text as a formula. A leading apostrophe keeps it text. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

/** The header waits for the first rows, so that a file that cannot be read prints nothing. */
export async function* toCsv({ columns, batches }: Predictions): AsyncGenerator<string> {
  let header = format([[...columns]]);
  for await (const lines of batches) {
    yield header + format(lines);
    header = '';
  }
  yield header;
}

function format(lines: Lines): string {
  // A blank line would be skipped by most readers, and shift the rows after it.
  const lone = lines[0]?.length === 1;
  const cells = lone ? lines.map(([cell]) => [cell ?? '']) : lines;
  // Some spreadsheets split cells at semicolons or tabs.
  const quotes = (cell: unknown) => typeof cell === 'string' && (cell === '' || /[;\t]/.test(cell));
  return lines.length > 0 ? `${Papa.unparse(cells, { escapeFormulae: FORMULA, newline: '\n', quotes })}\n` : '';
}
