import { InputError } from '#api';
import type { Logger } from '#api';
import { namedColumns, numericColumns } from '../columns.js';
import { quote } from '../messages.js';
import type { NumberFormat } from '../numbers.js';
import type { TableOptions } from '../table.js';
import { detectDecimal } from './decimal.js';
import { findHeader, usedWidth } from './header.js';
import type { Row, Sample } from './sample.js';

/** How to read a row. It is decided once, so that no two partitions can disagree. */
export interface Layout {
  readonly separator: string;
  readonly format: NumberFormat;
  /** The cells that a row must have. Any further ones must be empty. */
  readonly width: number;
  readonly features: readonly string[];
  /** The cell of each feature. */
  readonly indexes: readonly number[];
}

export function decideLayout(sample: Sample, options: TableOptions, logger: Logger): { layout: Layout; first: Row } {
  const { path, separator } = sample;
  const header = findHeader(sample, options);
  const rows = sample.rows.filter(({ line }) => line > (header?.line ?? 0));
  const [first] = rows;
  if (!first) throw new InputError(`${path} has no rows below its header`);

  const top = sample.rows[0]!;
  if (options.headerLine === undefined) {
    if (!header) logger.warn(`${path} has no header, so line ${first.line} is data; set --header-line if it is not`);
    else if (header !== top)
      logger.warn(`skipped ${quote(top.cells[0]!)} and all above the header on line ${header.line}`);
  }

  // A column with neither a name nor a value is only a separator at the end of each row.
  const filled = Math.min(header?.cells.length ?? sample.width, Math.max(...rows.map(usedWidth)));
  const width = Math.max(header ? usedWidth(header) : 0, filled);
  const spaced = width === 1 && !options.separator && rows.find(({ cells }) => /^[-+\d.e]+ +[-+\d.]/i.test(cells[0]!));
  if (spaced) {
    throw new InputError(
      `${path}, line ${spaced.line}: ${quote(spaced.cells[0]!)} could be one cell or several; set --separator " " for several, or --separator ";" for one`,
    );
  }
  const columns = Array.from({ length: width }, (_, index) => ({
    index,
    name: header?.cells[index]?.normalize() || `column${index + 1}`,
    cells: rows.map(({ cells }) => cells[index] ?? ''),
  }));
  const used = options.columns ? namedColumns(path, columns, options.columns) : numericColumns(path, columns, logger);
  if (header?.cells[0] === '' && !options.columns && used[0]!.index === 0) {
    logger.warn('the first column has no name and is used as column1; if it numbers the rows, choose with --columns');
  }

  const indexes = used.map(({ index }) => index);
  const decimal = options.decimal ?? detectDecimal({ ...sample, rows }, indexes);
  const format = { decimal, chosen: options.decimal !== undefined };
  return { layout: { separator, format, width, features: used.map(({ name }) => name), indexes }, first };
}
