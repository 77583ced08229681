import { holdsTruths } from '../dense/column-type.js';
import type { DenseReader, OpenFile, Scanner } from '../dense/reader.js';
import { withFolderColumns } from '../folder-columns.js';
import type { RowWatch } from '../sink.js';
import type { TablePlanContext } from '../table.js';
import { refuseArff } from '../text/other-formats.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import { openText, readHead } from '../text/text-file.js';
import { RowAudit, checkSizeLine } from './audit.js';
import { CellCursor } from './cells.js';
import { cluesOf, precedentOf } from './clues.js';
import type { Precedent, ScanOptions } from './clues.js';
import { detectDecimal } from './decimal.js';
import type { Layout } from './layout.js';
import { loadCsv } from './load.js';
import type { CsvPiece } from './load.js';
import { Repeats } from './repeats.js';
import { sampleOf } from './sample.js';
import { checkSeparator, detectSeparator } from './separator.js';
import { decideShape, refuseSpaced } from './shape.js';
import type { Shape } from './shape.js';
import { CategoryWatch } from './watch.js';

export const reader: DenseReader<CsvPiece> = {
  scanner: (options, context) => new CsvScanner(options, context),
  load: loadCsv,
};

class CsvScanner implements Scanner<CsvPiece> {
  readonly index: RowIndex<Pick<CsvPiece, 'syntax' | 'layout'>>;
  private precedent?: Precedent;

  constructor(
    private readonly options: ScanOptions,
    private readonly context: TablePlanContext,
  ) {
    checkSeparator(options.separator);
    this.index = new RowIndex(context.files);
    this.precedent = options.schema && precedentOf(options.schema);
  }

  async open(path: string): Promise<OpenFile | string> {
    const { options, precedent, index } = this;
    const { files, logger } = this.context;
    const file = await openText(files, path);
    const head = await readHead(files, file);
    refuseArff(head);
    const clues = cluesOf(options, precedent);
    const given = options.separator ?? (options.format === 'tsv' ? '\t' : undefined);
    const separator = given ?? detectSeparator(head, clues);
    const syntax = { separator, comments: clues.comments };
    const sample = sampleOf(head, syntax);
    if (sample.rows.length === 0) return `${path} is empty`;
    const shape = decideShape(sample, clues, logger);
    if (shape.rows.length === 0) return `${path} has no rows below its header`;
    if (!options.list && !options.separator) refuseSpaced(path, shape);

    const names = shape.columns.map(({ name }) => name);
    const header = shape.header !== undefined;
    this.precedent ??= { separator, header, needed: names, orders: [options.list ? (shape.names ?? names) : names] };
    const { columns, sourceOf } = withFolderColumns(path, shape.columns);
    const scan: OpenFile['scan'] = async (indexes, survey, rows) => {
      const layout = {
        ...(rows ?? { least: names.length, most: names.length }),
        sources: indexes.map(sourceOf),
        names: indexes.map((i) => columns[i]!.name),
        binding: this.bind(path, shape, indexes, survey),
        firstLine: shape.rows[0]!.line,
      };
      const cursor = new CellCursor(syntax);
      const repeats = new Repeats(shape, cursor, logger);
      const watch = new CategoryWatch(layout, cursor, survey);
      const audit = new RowAudit(shape, cursor);
      const visit = (block: Block) => {
        watch.see(block);
        audit.see(block);
      };
      const before = index.rows;
      await index.scan(file, { syntax, layout }, visit, shape.rows[0], (block) => repeats.find(block));
      if (!options.list && options.headerLine === undefined) checkSizeLine(path, shape, index.rows - before);
      audit.report(path, logger);
      return { csv: { separator, decimal: layout.binding.format.decimal, header, names } };
    };
    return { path, columns, text: shape, scan };
  }

  private bind(path: string, shape: Shape, indexes: readonly number[], survey: RowWatch): Layout['binding'] {
    const { options, precedent } = this;
    const { names, columns, rows, separator } = shape;
    const isChosen = options.columns ?? options.schema ?? options.list;
    if (names?.[0] === '' && !isChosen && this.index.rows === 0 && indexes[0] === 0) {
      this.context.logger.warn(
        'the first column has no name and is used as column1; if it numbers the rows, choose with --columns',
      );
    }
    const numeric = indexes.filter((index, i) => survey.numeric[i] && index < columns.length);
    const usual = precedent!.separator === separator ? precedent!.decimal : undefined;
    const decimal = options.decimal ?? detectDecimal({ path, separator, rows }, numeric, usual);
    this.precedent = { ...precedent!, decimal: precedent!.decimal ?? decimal };
    const format = { decimal, chosen: options.decimal !== undefined };
    const truths = [...indexes.keys()].filter((field) => holdsTruths(columns[indexes[field]!]?.cells ?? []));
    return { format, truths };
  }
}
