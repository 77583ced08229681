import { isWord } from '../numbers.js';
import type { Row, Sample } from './sample.js';

/** The comments at the top of a file. A lone # between separators is a column's name. */
export function leadingComments({ rows, separator }: Sample): readonly Row[] {
  const isComment = ({ cells: [first] }: Row) => /^#[\s#]/.test(first!) || (first === '#' && separator === ' ');
  const end = rows.findIndex((row) => !isComment(row));
  return rows.slice(0, Math.max(end, 0));
}

/** Between spaces, a mark before the names would count as one of them: NumPy's `# x y`, or `Data: x y`. */
export function withoutMark(header: Row, { separator, width }: Sample): Row {
  const { cells } = header;
  const marked = separator === ' ' && cells.length === width + 1 && /^#+$|:$/.test(cells[0]!);
  return marked ? { ...header, cells: cells.slice(1) } : header;
}

/** R's write.table gives its row names no cell in the header. Between commas, a decimal comma is the likelier cause. */
export function omitsRowNames({ cells, line }: Row, { rows, separator, width }: Sample): boolean {
  if (separator === ',' || cells.length !== width - 1 || cells.length < 2 || !cells.every(isWord)) return false;
  const below = rows.filter((row) => row.line > line);
  if (!below.every((row) => row.cells.length === width && row.cells.at(-1))) return false;
  const names = below.map((row) => row.cells[0]!);
  return names.every((name, i) => name === String(i + 1)) || (names.every(isWord) && areDistinct(names));
}

/** The index that pandas and R write before the columns. */
export function isRowIndex(name: string | undefined, cells: readonly string[]): boolean {
  return (name === '' || name === 'Unnamed: 0') && cells.every((cell) => /^\d+$/.test(cell)) && areDistinct(cells);
}

function areDistinct(cells: readonly string[]): boolean {
  return new Set(cells).size === cells.length;
}
