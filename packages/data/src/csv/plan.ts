import { resolve } from 'node:path';
import { InputError } from '#api';
import type { PlanContext } from '#api';
import { fileChanged, inspectFile, readRange } from '../byte-range.js';
import { quote } from '../messages.js';
import { partitionCount } from '../partition-count.js';
import type { TableOptions, TablePart } from '../table.js';
import { splitRecord } from './cells.js';
import { decideLayout } from './layout.js';
import type { Layout } from './layout.js';
import { readBlocks } from './records.js';
import { indexRows } from './row-index.js';
import type { Mark } from './row-index.js';
import { readSample } from './sample.js';

export interface CsvPart extends TablePart, Layout {
  readonly kind: 'csv';
  readonly path: string;
  readonly from: Mark;
  readonly to: Mark;
  readonly dropMissing: boolean;
}

/** For a loader's `plan`: decides how to read a file, and splits it into parts of nearly equal numbers of rows. */
export async function planCsv(options: TableOptions, context: PlanContext): Promise<TablePart[]> {
  if (options.separator !== undefined && !/^[\t !#-~]$/.test(options.separator)) {
    throw new InputError(`--separator must be one ASCII character other than a quote, not ${quote(options.separator)}`);
  }
  const path = resolve(options.file);
  const { size, changedAtMs } = await inspectFile(path);
  const { layout, first } = decideLayout(
    await readSample(context.files, path, size, options.separator),
    options,
    context.logger,
  );

  const chunks = readRange(context.files, { path, start: first.start, end: size });
  const blocks = readBlocks(chunks, { path, separator: layout.separator, line: first.line });
  const { marks, lastRow } = await indexRows(blocks, first.start);
  if (!lastRow || (await inspectFile(path)).changedAtMs !== changedAtMs) throw fileChanged(path);

  const total = splitRecord(lastRow.bytes, layout.separator).find((cell) =>
    /^\s*(grand )?(totals?|sum)\W*$/i.test(cell),
  );
  if (total)
    context.logger.warn(`${path}, line ${lastRow.line}: ${quote(total)} is read as data; delete it if it is a sum`);

  const count = partitionCount(marks.at(-1)!.row, layout.features.length, context);
  const markAt = (part: number) => marks[Math.ceil((part * (marks.length - 1)) / count)]!;
  const shared = { kind: 'csv', path, ...layout, dropMissing: options.dropMissing ?? false } as const;
  return Array.from({ length: count }, (_, i): CsvPart => ({ ...shared, from: markAt(i), to: markAt(i + 1) }));
}
