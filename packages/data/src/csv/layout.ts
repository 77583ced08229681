import { InputError } from '#api';
import type { Column } from '../columns.js';
import type { Binding } from '../dense/fields.js';
import { list, quote } from '../messages.js';
import { holdsTruths } from '../numbers.js';
import type { Notices, TableOptions } from '../table.js';
import { findHeader, usedWidth } from './header.js';
import { isRowIndex, leadingComments, omitsRowNames, withoutMark } from './preamble.js';
import type { Precedent } from './precedent.js';
import { namingRow } from './sample.js';
import type { Row, Sample } from './sample.js';

/** How to read the rows of one file. It is decided once, so that no two partitions can disagree. */
export interface Layout extends Binding {
  readonly separator: string;
  /** The cells that a row must have. Any further ones must be empty. */
  readonly width: number;
  readonly firstLine: number;
}

export interface Shape {
  readonly header?: Row;
  readonly columns: readonly Column[];
  /** The sample's rows of data. */
  readonly rows: readonly Row[];
}

export function decideShape(sample: Sample, options: TableOptions, logger: Notices, precedent?: Precedent): Shape {
  const { path } = sample;
  const detect = options.headerLine === undefined;
  const found = (detect && precedent && namingRow(sample, precedent.needed)) || findHeader(sample, options);
  const header = found && alignHeader(found, sample, logger);
  const rows = sample.rows.slice(leadingComments(sample).length).filter(({ line }) => line > (header?.line ?? 0));
  if (rows.length === 0) return { header, columns: [], rows };

  // A column with neither a name nor a value is only a separator at the end of each row.
  const filled = Math.min(header?.cells.length ?? sample.width, Math.max(...rows.map(usedWidth)));
  const width = Math.max(header ? usedWidth(header) : 0, filled);
  const isSpaced = ({ cells }: Row) => /^[-+\d.e]+ +[-+\d.]/i.test(cells[0]!);
  const spaced = width === 1 && !options.separator && rows.find(isSpaced);
  if (spaced) {
    throw new InputError(
      `${path}, line ${spaced.line}: ${quote(spaced.cells[0]!)} could be one cell or several; set --separator " " for several, or --separator ";" for one`,
    );
  }

  const names = header ? header.cells : precedent && borrowNames(path, width, precedent);
  const top = sample.rows[0]!;
  if (detect && !header && (!precedent || precedent.header)) {
    const as = names ? `, with the columns ${list(names)}` : '';
    logger.warn(`${path} has no header, so line ${rows[0]!.line} is data${as}; set --header-line if it is not`);
  } else if (detect && header && found !== top) {
    logger.warn(`skipped ${quote(top.cells[0]!)} and all above the header on line ${header.line} of ${path}`);
  }
  const columns = Array.from({ length: width }, (_, index): Column => {
    const cells = rows.map((row) => row.cells[index] ?? '');
    const isIndex = index === 0 && isRowIndex(header?.cells[0], cells);
    const type = isIndex ? 'a row index' : holdsTruths(cells) ? 'numbers' : undefined;
    return { index, name: names?.[index]?.normalize() || `column${index + 1}`, cells, type };
  });
  return { header, columns, rows };
}

/** Puts each name above its column. */
function alignHeader(header: Row, sample: Sample, logger: Notices): Row {
  if (!omitsRowNames(header, sample)) return withoutMark(header, sample);
  logger.warn(
    `${sample.path}, line ${header.line}: the header is a name short, so the first column is taken for row names`,
  );
  return { ...header, cells: ['', ...header.cells] };
}

function borrowNames(path: string, width: number, { orders }: Precedent): readonly string[] {
  const names = orders.find(({ length }) => length === width);
  if (names) return names;
  throw new InputError(
    `${path} has no header, and its ${width} columns cannot be those expected (${list(orders[0]!)}); add a header`,
  );
}
