import { InputError } from '#api';
import { expandFiles } from '../expand-files.js';
import { quote } from '../messages.js';
import type { TablePlanContext } from '../table.js';
import { headLines, planLines } from '../text/lines.js';
import type { LineBlock, LinePart } from '../text/lines.js';
import type { Split } from './header.js';
import type { ListOptions } from './options.js';
import { checkSeparator, isWhole } from './sample.js';
import type { Line } from './sample.js';

const COMMENTS = '#%';
const SAMPLE_LINES = 1000;

/** How to read the lines of one file. It is decided once, so that no two partitions can disagree. */
export interface ListLayout {
  readonly separator: string;
  /** The line of the first row. */
  readonly firstLine: number;
  readonly header: readonly string[] | undefined;
  /** The cells that are used. */
  readonly indexes: readonly number[];
  /** Whether the names in the first rows are nearly all whole numbers. */
  readonly numbered: boolean;
}

export interface ListPart<Layout> {
  readonly lines: LinePart;
  /** By path. A file without rows has none. */
  readonly layouts: ReadonlyMap<string, Layout>;
}

export interface ListFile {
  readonly path: string;
  /** The first that are neither blank nor comments. */
  readonly lines: readonly Line[];
  /** How many such lines the file has. */
  readonly lineCount: number;
}

/** `decide` gives undefined for a file without rows. */
export async function planList<Layout extends ListLayout>(
  options: ListOptions,
  context: TablePlanContext,
  decide: (file: ListFile) => Promise<Layout | undefined> | Layout | undefined,
): Promise<ListPart<Layout>[]> {
  checkSeparator(options.separator);
  const paths = await expandFiles(options.files);
  const lineCounts = new Map<string, number>();
  let noted = false;
  const scan = ({ path, bytes, records }: LineBlock) => {
    let count = lineCounts.get(path) ?? 0;
    for (const { start, end, line, blank } of records) {
      if (!blank) count++;
      else if (count > 0 && !noted) {
        const text = bytes.toString('utf8', start, end);
        if (!/^[#%][\p{L}\p{N}]/u.test(text)) continue;
        noted = true;
        const fix = `put a name that starts with ${text[0]} in quotes`;
        context.logger.warn(`${path}, line ${line}: skipped ${quote(text)} and its like as comments; ${fix}`);
      }
    }
    lineCounts.set(path, count);
  };
  const parts = await planLines(paths, context, { comments: COMMENTS, valuesPerLine: 1, scan });

  const layouts = new Map<string, Layout>();
  for (const path of paths) {
    const lines = await headLines(path, context.files, SAMPLE_LINES, COMMENTS);
    const layout = lines.length > 0 ? await decide({ path, lines, lineCount: lineCounts.get(path)! }) : undefined;
    if (layout) layouts.set(path, layout);
  }
  if (layouts.size === 0) throw new InputError(`${paths.length > 1 ? 'the files have' : `${paths[0]} has`} no rows`);
  return parts.map((lines) => ({ lines, layouts }));
}

/** `nameCount` of the `indexes` hold names. Without any indexes, every cell does. */
export function layoutOf({ header, rows }: Split, separator: string, indexes: number[], nameCount = 2): ListLayout {
  const used = indexes.slice(0, nameCount);
  const names = rows.flatMap(({ cells }) => (used.length ? used.map((index) => cells[index] ?? '') : cells));
  const numbered = names.filter(isWhole).length >= 0.8 * names.length;
  return { separator, firstLine: rows[0]!.line, header: header?.cells, indexes, numbered };
}
