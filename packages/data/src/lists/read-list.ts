import { isUtf8 } from 'node:buffer';
import { InputError } from '#api';
import { exactDecimal } from '../exact-decimal.js';
import { quote } from '../messages.js';
import { parseNumber } from '../numbers.js';
import type { NumberFormat } from '../numbers.js';
import type { TablePlanContext } from '../table.js';
import { readLines } from '../text/lines.js';
import { LineCells } from './line-cells.js';
import type { NameIndex } from './name-index.js';
import type { ListLayout, ListPart } from './plan-list.js';

export type ListContext = Pick<TablePlanContext, 'files' | 'logger'>;

/** The row that is being read. */
export class ListRow<Layout extends ListLayout> extends LineCells {
  line = 0;
  /** Whether the block that holds it is valid UTF-8 throughout. */
  valid = true;
  private warned = false;

  constructor(
    readonly path: string,
    readonly layout: Layout,
    private readonly context: ListContext,
  ) {
    super(layout.separator);
  }

  /** The number of the name in a cell. */
  name(cell: number, role: string, names: NameIndex): number {
    this.checkName(cell, role);
    if (this.layout.numbered && !this.warned && !this.isDigits(cell)) {
      this.warned = true;
      const where = `${this.path}, line ${this.line}`;
      this.context.logger.warn(`${where}: read ${quote(this.text(cell))} as a name, though most are whole numbers`);
    }
    return this.addTo(names, cell);
  }

  checkName(cell: number, role: string): void {
    if (this.isEmpty(cell)) throw this.fault(`the ${role} is missing; fill it in, or delete the line`, cell);
    if (!this.valid && !this.isUtf8(cell)) throw this.fault(`the ${role} is not UTF-8; save the file as UTF-8`, cell);
  }

  /** The finite number in a cell, or NaN. */
  number(cell: number, format: NumberFormat): number {
    if (this.isEmpty(cell)) return NaN;
    const { bytes } = this;
    const [start, end, mark] = [this.starts[cell]!, this.ends[cell]!, format.decimal.charCodeAt(0)];
    let [digits, markAt] = [end - start > 15 ? NaN : 0, -1];
    for (let at = start; at < end && digits >= 0; at++) {
      const byte = bytes[at]!;
      if (byte >= 48 && byte <= 57) digits = digits * 10 + byte - 48;
      else if (byte === mark && markAt < 0 && at > start) markAt = at;
      else digits = NaN;
    }
    if (Number.isNaN(digits)) return parseNumber(this.text(cell), format);
    return markAt < 0 ? digits : exactDecimal(digits, 0, 0, end - markAt - 1);
  }

  fault(problem: string, cell?: number): InputError {
    const name = cell === undefined ? undefined : this.layout.header?.[cell];
    const column = cell === undefined ? '' : `, column ${name ? quote(name) : cell + 1}`;
    return new InputError(`${this.path}, line ${this.line}${column}: ${problem}`);
  }

  /** As where files were joined end to end. */
  repeatsHeader(): boolean {
    const { header } = this.layout;
    if (header?.length !== this.filled || this.ends[0]! - this.starts[0]! < header[0]!.length) return false;
    return (header[0] === '' || !this.isDigits(0)) && header.every((name, cell) => this.text(cell) === name);
  }
}

export function readList<Layout extends ListLayout>(
  { lines, layouts }: ListPart<Layout>,
  context: ListContext,
  visit: (row: ListRow<Layout>) => void,
): Promise<void> {
  let row: ListRow<Layout> | undefined;
  return readLines(lines, context.files, ({ path, bytes, records }) => {
    const layout = layouts.get(path);
    if (!layout) return;
    if (row?.path !== path) row = new ListRow(path, layout, context);
    row.valid = isUtf8(bytes);
    for (const { start, end, line, blank } of records) {
      if (blank || line < layout.firstLine) continue;
      row.line = line;
      if (!row.split(bytes, start, end)) {
        throw row.fault('a quote is not closed on its line, or text follows it; write a quote inside quotes as ""');
      }
      if (row.filled > 0 && !row.repeatsHeader()) visit(row);
    }
  });
}
