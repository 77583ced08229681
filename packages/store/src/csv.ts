import Papa from 'papaparse';

/** A spreadsheet would run such text as a formula. A leading apostrophe keeps it text. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

/** Whole lines of CSV, in which text stays text and numbers stay numbers. An undefined cell is left empty. */
export function csvLines(lines: (string | number | undefined)[][]): string {
  // A blank line would be skipped by most readers, and shift the rows after it.
  const lone = lines[0]?.length === 1;
  const cells = lone ? lines.map(([cell]) => [cell ?? '']) : lines;
  // Some spreadsheets split cells at semicolons or tabs.
  const quotes = (cell: unknown) => typeof cell === 'string' && (cell === '' || /[;\t]/.test(cell));
  return lines.length > 0 ? `${Papa.unparse(cells, { escapeFormulae: FORMULA, newline: '\n', quotes })}\n` : '';
}
