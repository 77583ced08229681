/** A spreadsheet would run such text as a formula. A leading apostrophe keeps it text. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;
/** Some spreadsheets split cells at semicolons or tabs, and some readers trim spaces. */
const NEEDS_QUOTES = /[",;\t\r\n\ufeff]|^ | $/;

/** Text stays text, unless `raw` turns that guard off, and numbers stay numbers. An undefined cell is left empty. */
export function csvCell(cell: string | number | undefined, raw = false): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = !raw && FORMULA.test(cell) ? `'${cell}` : cell;
  return text !== cell || text === '' || NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLines(lines: (string | number | undefined)[][], raw = false): string {
  return lines.map((cells) => `${cells.map((cell) => csvCell(cell, raw)).join()}\n`).join('');
}
