import { InputError } from '#api';
import { list } from '#cells';
import type { ListClues } from '../csv/clues.js';
import { isCounting } from '../csv/preamble.js';
import { faultAt, isWhole } from '../csv/sample.js';
import { readerOf } from '../dense/reader-of.js';
import type { NamedFormat } from '../dense/reader-of.js';
import { startScan } from '../dense/reader.js';
import type { OpenFile, RowShape } from '../dense/reader.js';
import { FOLDER } from '../folder-columns.js';
import { decideFormat } from '../format.js';
import { fetchingAhead } from '../look-ahead.js';
import { partitionCount } from '../partition-count.js';
import type { RowSink, RowWatch } from '../sink.js';
import type { Notices, TablePlanContext } from '../table.js';
import { hasNames } from './choose-columns.js';
import { checkEntries, matrixOf } from './matrix-market.js';
import type { Matrix } from './matrix-market.js';
import type { ListOptions } from './options.js';

export type ListContext = Pick<TablePlanContext, 'files' | 'logger'>;

/** What a kind of list makes of one file. */
export interface Use {
  /** The columns that are read: first those of the names. */
  readonly indexes: readonly number[];
  /** Whether the third holds numbers that are used. */
  readonly valued?: boolean;
  readonly rows?: RowShape;
  /** Is told how many rows the scan found. */
  readonly check?: (count: number) => void;
}

/** What is decided once for each file, so that no two partitions can disagree. */
export interface Form {
  /** The columns of the fields, if the file names them. */
  readonly names: readonly string[] | undefined;
  readonly indexes: readonly number[];
  /** Whether the names in the first rows are nearly all whole numbers. */
  readonly numbered: boolean;
  readonly matrix: Matrix | undefined;
}

export interface ListPart {
  readonly format: NamedFormat;
  /** No fewer than it has. */
  readonly rows: number;
  readonly pieces: readonly { readonly path: string }[];
  /** By path. */
  readonly forms: ReadonlyMap<string, Form>;
}

/** Reads edges, ratings or names through the readers of tables. */
export async function planList(
  paths: readonly string[],
  { columns, separator, headerLine, decimal }: ListOptions & { decimal?: '.' | ',' | undefined },
  clues: ListClues,
  context: TablePlanContext,
  decide: (file: OpenFile, matrix: Matrix | undefined) => Use,
): Promise<ListPart[]> {
  const format = (await decideFormat(paths, context.files, undefined, true)) as NamedFormat;
  const options = { columns, separator, headerLine, decimal, list: clues };
  const { scanner, opened } = startScan(await readerOf(format), paths, options, context);
  const forms = new Map<string, Form>();
  for await (const file of opened()) {
    if (typeof file === 'string') continue;
    const { path } = file;
    const matrix = matrixOf(file);
    const { indexes, valued = false, rows, check } = decide(file, matrix);
    // A header counts in the cuts, in every format, so that the same rows give the same bits in each.
    if (file.text?.above.length !== 0) scanner.index.skip();
    const before = scanner.index.rows;
    await file.scan(indexes, unwatched(indexes.map((_, field) => valued && field === 2)), rows);
    if (matrix) checkEntries(path, matrix, scanner.index.rows - before);
    else if (file.text && headerLine === undefined) {
      check?.(scanner.index.rows - before);
      if (!clues.ragged) noteCounting(file, context.logger);
    }
    const unused = file.columns.filter(({ index, type }) => type === FOLDER && !indexes.includes(index));
    if (unused.length > 0 && forms.size === 0 && !clues.isName) {
      context.logger.warn(`left out the columns that are folders' names: ${list(unused.map(({ name }) => name))}`);
    }
    const names = hasNames(file) ? indexes.map((index) => file.columns[index]!.name) : undefined;
    forms.set(path, {
      names,
      indexes,
      numbered: isNumbered(file, clues.ragged ? undefined : indexes.slice(0, 2)),
      matrix,
    });
  }
  if (forms.size === 0) throw new InputError(`${paths.length > 1 ? 'the files have' : `${paths[0]} has`} no rows`);
  const count = partitionCount(scanner.index.rows, 1, context);
  return scanner.index.cut(count).map(({ rows, pieces }) => ({
    format,
    rows,
    pieces,
    forms: new Map(pieces.map(({ path }) => [path, forms.get(path)!])),
  }));
}

export async function readList(part: ListPart, context: ListContext, sinkFor: (form: Form) => RowSink): Promise<void> {
  const reader = await readerOf(part.format);
  const files = fetchingAhead(
    context.files,
    part.pieces.map(({ path }) => path),
  );
  for (const piece of part.pieces) await reader.load(piece, files, sinkFor(part.forms.get(piece.path)!));
}

function unwatched(numeric: readonly boolean[]): RowWatch {
  return {
    numeric,
    watched: [],
    needed: [],
    knows: () => true,
    knowsAll: () => true,
    needsOthers: () => false,
    see() {},
    seeColumns() {},
  };
}

function isNumbered({ text }: OpenFile, indexes: readonly number[] | undefined): boolean {
  const names = text?.rows.flatMap(({ cells }) => indexes?.map((index) => cells[index] ?? '') ?? cells);
  return names !== undefined && names.filter(isWhole).length >= 0.8 * names.length;
}

/** pandas writes 0,1,2 above columns with no names. As an edge, 0,1 is too common to doubt while 0 has others. */
function noteCounting({ path, text }: OpenFile, logger: Notices): void {
  const { header, separator, rows } = text!;
  const [first, ...rest] = rows;
  if (header || first!.cells.length < 2 || !isCounting(first!.cells) || separator === ' ' || rest.length === 0) return;
  const recurs = (name: string) => rest.some(({ cells }) => cells.slice(0, 2).includes(name));
  const isPair = first!.cells.length === 2;
  if (isPair && (separator !== ',' || (recurs('0') && !rest.some((row) => row.text === first!.text)))) return;
  const fix = `set --header-line ${first!.line} if it names the columns, or --header-line 0 if it is data`;
  if (!recurs('0') && !(isPair && recurs('1'))) throw faultAt(path, first!, `could be names or data; ${fix}`);
  logger.warn(faultAt(path, first!, `is read as data; ${fix}`).message);
}
