import { InputError } from '#api';
import type { DenseReader, OpenFile, Scanner } from '../dense/reader.js';
import type { RowWatch } from '../sink.js';
import { quote } from '../messages.js';
import { holdsTruths } from '../numbers.js';
import type { TableOptions, TablePlanContext } from '../table.js';
import type { Block } from '../text/records.js';
import { RowIndex } from '../text/row-index.js';
import { openText, readHead } from '../text/text-file.js';
import type { TextFile } from '../text/text-file.js';
import { RowAudit } from './audit.js';
import { detectDecimal } from './decimal.js';
import { decideShape } from './layout.js';
import type { Layout, Shape } from './layout.js';
import { loadCsv } from './load.js';
import type { CsvPiece } from './load.js';
import { precedentOf } from './precedent.js';
import type { Precedent } from './precedent.js';
import { sampleOf } from './sample.js';
import { CategoryWatch } from './watch.js';

export const reader: DenseReader<CsvPiece> = {
  scanner: (options, context) => new CsvScanner(options, context),
  load: loadCsv,
};

class CsvScanner implements Scanner<CsvPiece> {
  private readonly index: RowIndex;
  private readonly layouts = new Map<string, Layout>();
  private precedent?: Precedent;

  constructor(
    private readonly options: TableOptions,
    private readonly context: TablePlanContext,
  ) {
    const { separator, schema } = options;
    if (separator !== undefined && !/^[\t !#-~]$/.test(separator)) {
      throw new InputError(`--separator must be one ASCII character other than a quote, not ${quote(separator)}`);
    }
    this.index = new RowIndex(context.files);
    this.precedent = schema && precedentOf(schema);
  }

  async open(path: string): Promise<OpenFile | string> {
    const { options, precedent } = this;
    const { files, logger } = this.context;
    const file = await openText(files, path);
    const given = options.separator ?? (options.format === 'tsv' ? '\t' : undefined);
    const sample = sampleOf(await readHead(files, file), given, precedent);
    if (sample.rows.length === 0) return `${path} is empty`;
    const shape = decideShape(sample, options, logger, precedent);
    if (shape.rows.length === 0) return `${path} has no rows below its header`;

    const { separator } = sample;
    const names = shape.columns.map(({ name }) => name);
    const header = shape.header !== undefined;
    this.precedent ??= { separator, header, needed: names, orders: [names] };
    const scan: OpenFile['scan'] = async (indexes, survey) => {
      const layout = this.decideLayout(path, separator, shape, indexes, survey);
      await this.scan(file, layout, shape, survey);
      return { csv: { separator, decimal: layout.format.decimal, header, names } };
    };
    return { path, columns: shape.columns, scan };
  }

  rows(): number {
    return this.index.rows;
  }

  cut(count: number): CsvPiece[][] {
    const withLayout = (segment: Omit<CsvPiece, 'layout'>) => ({ ...segment, layout: this.layouts.get(segment.path)! });
    return this.index.cut(count).map((segments) => segments.map(withLayout));
  }

  private decideLayout(
    path: string,
    separator: string,
    shape: Shape,
    indexes: readonly number[],
    survey: RowWatch,
  ): Layout {
    const { options, precedent } = this;
    const { header, columns, rows } = shape;
    if (header?.cells[0] === '' && !options.columns && !options.schema && this.layouts.size === 0 && indexes[0] === 0) {
      this.context.logger.warn(
        'the first column has no name and is used as column1; if it numbers the rows, choose with --columns',
      );
    }
    const numeric = indexes.filter((_, i) => survey.numeric[i]);
    const usual = precedent!.separator === separator ? precedent!.decimal : undefined;
    const decimal = options.decimal ?? detectDecimal({ path, separator, rows }, numeric, usual);
    this.precedent = { ...precedent!, decimal: precedent!.decimal ?? decimal };
    const format = { decimal, chosen: options.decimal !== undefined };
    const truths = [...indexes.keys()].filter((field) => holdsTruths(columns[indexes[field]!]!.cells));
    const layout = { separator, format, width: columns.length, indexes, truths, firstLine: rows[0]!.line };
    this.layouts.set(path, layout);
    return layout;
  }

  private async scan(file: TextFile, layout: Layout, { rows }: Shape, survey: RowWatch) {
    const audit = new RowAudit(layout);
    const visit = (block: Block) => {
      if (survey.watched.length > 0) new CategoryWatch(layout, survey).see(block);
      audit.see(block);
    };
    await this.index.scan(file, { separator: layout.separator }, visit, rows[0]);
    audit.report(file.path, rows, this.context.logger);
  }
}
