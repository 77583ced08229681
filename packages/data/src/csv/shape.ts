import { InputError } from '#api';
import { isWord, list, nameKey, quote } from '#cells';
import type { Column } from '../columns.js';
import { holdsTruths } from '../dense/column-type.js';
import type { Notices } from '../table.js';
import type { Clues } from './clues.js';
import { findTop, isMatrixMarket } from './header.js';
import { isRowIndex, omitsRowNames, withoutMark } from './preamble.js';
import { commonestWidth, faultAt, keyOf, usedWidth } from './sample.js';
import type { Row, Sample } from './sample.js';

/** The form of one file of delimited text. */
export interface Shape {
  readonly separator: string;
  /** The row that names the columns, as it is written. It may be a comment. */
  readonly header: Row | undefined;
  /** The header's, or else the precedent's. */
  readonly names: readonly string[] | undefined;
  readonly columns: readonly Column[];
  readonly comments: readonly Row[];
  /** The other rows above the data, the header among them. */
  readonly above: readonly Row[];
  /** The sample's rows of data. */
  readonly rows: readonly Row[];
}

export function decideShape(sample: Sample, clues: Clues, logger: Notices): Shape {
  const { path, separator, comments } = sample;
  if (isMatrixMarket(sample) && !clues.list) {
    throw new InputError(
      `${path} is a Matrix Market file, which is read as edges or ratings; write a table as CSV or LIBSVM`,
    );
  }
  const { header, lastLine } = findTop(sample, clues);
  const above = sample.rows.filter(({ line }) => line <= lastLine);
  // Their repeats would be taken for words among the numbers. The scan decides which are data after all.
  const keys = new Set(
    [...comments, ...above].filter(({ cells }) => cells.some(isWord)).map(({ cells }) => keyOf(cells)),
  );
  const starts = new Set([...keys].map((key) => key.split('\n')[0]));
  const isRepeat = ({ cells }: Row) => keys.size > 0 && starts.has(nameKey(cells[0]!)) && keys.has(keyOf(cells));
  const rows = sample.rows.slice(above.length).filter((row, i) => i === 0 || !isRepeat(row));
  const shape = { separator, header, comments, above, rows };
  if (rows.length === 0) return { ...shape, names: undefined, columns: [] };

  const named = header && alignHeader(header, sample, logger);
  // A column with neither a name nor a value is only a separator at the end of each row.
  const filled = Math.min(
    named?.cells.length ?? commonestWidth(rows, clues.list !== undefined),
    Math.max(...rows.map(usedWidth)),
  );
  const width = Math.max(named ? usedWidth(named) : 0, filled);
  const names = named?.cells ?? borrowNames(path, width, clues);

  const { precedent } = clues;
  const title = (clues.list ? above : [...comments, ...above])[0];
  if (clues.headerLine === undefined && !isMatrixMarket(sample)) {
    if (header && title && title.line < header.line) {
      logger.warn(
        `${path}, line ${title.line}: skipped ${quote(title.text)} and all above the header on line ${header.line}`,
      );
    } else if (above.length > 0 && above[0] !== header) {
      const skipped = `skipped ${quote(above[0]!.text)} and all above the data on line ${rows[0]!.line}`;
      logger.warn(`${path}, line ${above[0]!.line}: ${skipped}; set --header-line 0 if it is data`);
    }
    if (!header && !clues.list && (!precedent || precedent.header)) {
      const as = names ? `, with the columns ${list(names)}` : '';
      logger.warn(`${path} has no header, so line ${rows[0]!.line} is data${as}; set --header-line if it is not`);
    }
  }
  const columns = Array.from({ length: width }, (_, index): Column => {
    const cells = rows.map((row) => row.cells[index] ?? '');
    const isIndex = index === 0 && isRowIndex(named?.cells[0], cells);
    const type = isIndex ? 'a row index' : holdsTruths(cells) ? 'numbers' : undefined;
    return { index, name: names?.[index]?.normalize() || `column${index + 1}`, cells, type };
  });
  return { ...shape, names, columns };
}

/** Puts each name above its column. */
function alignHeader(header: Row, sample: Sample, logger: Notices): Row {
  if (!omitsRowNames(header, sample)) return withoutMark(header, sample);
  logger.warn(
    `${sample.path}, line ${header.line}: the header is a name short, so the first column is taken for row names`,
  );
  return { ...header, cells: ['', ...header.cells] };
}

/** The columns of a list can also be told by their order. */
function borrowNames(path: string, width: number, clues: Clues): readonly string[] | undefined {
  const { precedent } = clues;
  const names = precedent?.orders.find(({ length }) => length === width);
  if (clues.list) return precedent?.header ? names : undefined;
  if (names || !precedent) return names;
  throw new InputError(
    `${path} has no header, and its ${width} columns cannot be those expected (${list(precedent.orders[0]!)}); add a header`,
  );
}

/** Spaces part cells only as a last resort, so one column of spaced numbers is in doubt. */
export function refuseSpaced(path: string, { columns, rows }: Shape): void {
  const spaced = columns.length === 1 && rows.find(({ cells }) => /^[-+\d.e]+ +[-+\d.]/i.test(cells[0]!));
  if (!spaced) return;
  const fix = 'set --separator " " for several, or --separator ";" for one';
  throw faultAt(path, spaced, `could be one cell or several; ${fix}`);
}
