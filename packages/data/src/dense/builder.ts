import { InputError } from '#api';
import { UNSEEN, quote, spell, writeDate } from '#cells';
import type { Verdict } from '#cells';
import { ByteMemo } from '../byte-memo.js';
import { UNDECODED, diagnose, isDroppable } from '../cell.js';
import { readNumber } from '../read-number.js';
import type { Binding, RowSink } from '../sink.js';
import { TableWriter } from '../table-writer.js';
import type { Destination, Reading } from '../table-writer.js';
import { FieldReader, fieldsOf } from './fields.js';
import { RowLayout } from './row-layout.js';

/** Columns are turned into rows in blocks of so many values, which stay in the processor's cache. */
const BLOCK_VALUES = 16_384;

/** Turns the cells of named columns into a table's rows, whatever format they come from. */
export class TableBuilder implements RowSink {
  readonly numeric: readonly boolean[];
  readonly dated: readonly boolean[];
  readonly row: Float64Array;
  readonly dropMissing: boolean;
  readonly writer: TableWriter;
  private readonly readers: readonly FieldReader[];
  private readonly layout: RowLayout;
  private readonly firstKept: number;
  /** The kept cells of the row in hand. */
  private readonly texts: string[];
  private binding?: Binding;
  /** For each field of numbers or categories, the values of the cells that this binding has brought. */
  private memos: readonly (ByteMemo | undefined)[] = [];
  private readonly coded: Uint8Array;

  constructor(
    private readonly reading: Reading,
    destination: Destination,
  ) {
    const { schema, keep } = reading;
    const fields = fieldsOf(reading);
    this.readers = fields.map((field, i) => new FieldReader(field, i, schema));
    this.dated = fields.map(({ date }) => date === true);
    this.numeric = this.readers.map(
      ({ field: { role, categories, date }, naNumbers }) =>
        (role === 'feature' || role === 'label') && !categories && !date && naNumbers.length === 0,
    );
    this.coded = Uint8Array.from(fields, ({ categories }) => Number(categories !== undefined));
    this.layout = new RowLayout(fields, reading);
    this.row = new Float64Array(this.layout.width);
    this.firstKept = fields.length - keep.length;
    this.texts = keep.map(() => '');
    this.dropMissing = reading.dropMissing;
    this.writer = new TableWriter(reading, destination, this.layout.width);
  }

  cell(field: number, bytes: Buffer, start: number, end: number, binding: Binding): boolean {
    if (binding !== this.binding) this.bind(binding);
    const memo = this.memos[field];
    if (memo === undefined) {
      return (
        this.readers[field]!.role === 'unused' || this.takeText(field, bytes.toString('utf8', start, end), binding)
      );
    }
    if (this.coded[field] === 0 && this.takeNumber(field, bytes, start, end, binding)) return true;
    const value = memo.get(bytes, start, end);
    if (value === undefined) return false;
    this.row[field] = value;
    return true;
  }

  keep(): void {
    this.layout.write(this.row, 0, this.texts, this.writer);
  }

  drop(): void {
    this.writer.drop([]);
  }

  add(cells: readonly unknown[], binding: Binding, where: () => string): void {
    let faults: { field: number; verdict: Verdict }[] | undefined;
    for (let field = 0; field < this.readers.length; field++) {
      const verdict = this.take(field, cells[field], binding, this.row, 0);
      if (verdict !== 'read') (faults ??= []).push({ field, verdict });
    }
    if (!faults) return this.keep();

    // The first fault decides. If the row is dropped, the others are only counted.
    const { field, verdict } = faults[0]!;
    const [reader, cell] = [this.readers[field]!, cells[field]];
    const unlabelled =
      this.reading.schema.gaps &&
      faults.some((fault) => this.readers[fault.field]!.role === 'label' && fault.verdict === 'missing');
    const negative = reader.role === 'weight' && this.row[field]! < 0;
    if (!unlabelled && (negative || !this.dropMissing || (verdict === 'bad' && !isDroppable(cell)))) {
      const problem = negative
        ? `a weight cannot be negative, as ${this.row[field]} is`
        : diagnose(reader, cell, verdict, binding.format, this.reading.chosen);
      throw new InputError(`${where()}, column ${quote(reader.rule.name)}: ${problem}`);
    }
    this.writer.drop(
      faults.map((fault) => this.readers[fault.field]!.rule.name),
      this.texts,
    );
  }

  addColumns(columns: readonly ArrayLike<unknown>[], binding: Binding, where: (row: number) => string): void {
    const { layout, firstKept, texts, writer } = this;
    const faulty = new Uint8Array(Math.ceil(BLOCK_VALUES / layout.width));
    const block = new Float64Array(faulty.length * layout.width);
    for (let start = 0; start < columns[0]!.length; start += faulty.length) {
      const count = Math.min(faulty.length, columns[0]!.length - start);
      const marks = faulty.fill(0).subarray(0, count);
      for (let field = 0; field < firstKept; field++) this.fill(field, columns[field]!, start, binding, block, marks);
      for (let i = 0; i < count; i++) {
        const row = start + i;
        if (marks[i]) {
          this.addSlowly(columns, row, binding, where);
          continue;
        }
        for (let field = firstKept; field < columns.length; field++)
          this.take(field, columns[field]![row], binding, block, 0);
        layout.write(block, i * layout.width, texts, writer);
      }
    }
  }

  private addSlowly(
    columns: readonly ArrayLike<unknown>[],
    row: number,
    binding: Binding,
    where: (row: number) => string,
  ): void {
    const cells = this.readers.map((reader, field) => reader.cellIn(columns[field]!, row));
    this.add(cells, binding, () => where(row));
  }

  /** Writes one field of a block's rows, and marks those in which it cannot be read. */
  private fill(
    field: number,
    column: ArrayLike<unknown>,
    start: number,
    binding: Binding,
    block: Float64Array,
    faulty: Uint8Array,
  ): void {
    const { width, slots } = this.layout;
    const { rule, mayBeMissing } = this.readers[field]!;
    if (column instanceof Float64Array && this.numeric[field]) {
      return spread(column.subarray(start, start + faulty.length), block, field, width, mayBeMissing, faulty);
    }
    const isSeconds = rule.date && column instanceof Float64Array;
    for (let i = 0; i < faulty.length; i++) {
      const cell = column[start + i];
      if (isSeconds && Number.isFinite(cell))
        writeDate({ seconds: cell as number, offset: 0 }, block, i * width + slots[field]!);
      else if (this.take(field, cell, binding, block, i * width) !== 'read') faulty[i] = 1;
    }
  }

  /** Reads a cell into the row that starts at `rows[at]`. */
  private take(field: number, cell: unknown, binding: Binding, rows: Float64Array, at: number): Verdict {
    const reader = this.readers[field]!;
    const { role } = reader;
    if (role === 'kept') this.texts[field - this.firstKept] = spell(cell) ?? JSON.stringify(cell, withoutBigInts);
    if (role === 'kept' || role === 'unused') return 'read';
    const verdict = reader.take(cell, binding, rows, at + this.layout.slots[field]!);
    if (role === 'weight' && rows[at + field]! < 0) return 'bad';
    if (role === 'label' && rows[at + field] === UNSEEN && reader.rule.categories)
      this.writer.noteOtherLabel(spell(cell)!.trim());
    return verdict;
  }

  private bind(binding: Binding): void {
    this.binding = binding;
    this.memos = this.readers.map(({ role, rule }, field) =>
      role === 'kept' || role === 'unused' || rule.date
        ? undefined
        : new ByteMemo((text) => (this.takeText(field, text, binding) ? this.row[field] : undefined)),
    );
  }

  /** Bytes that may not be UTF-8 are left to the format, which refuses them. */
  private takeText(field: number, text: string, binding: Binding): boolean {
    return !text.includes(UNDECODED) && this.take(field, text, binding, this.row, 0) === 'read';
  }

  private takeNumber(field: number, bytes: Buffer, start: number, end: number, { format }: Binding): boolean {
    const { role, naNumbers } = this.readers[field]!;
    if (readNumber(bytes, start, end, format.decimal.charCodeAt(0), this.row, field) < end) return false;
    const value = this.row[field]!;
    return value >= (role === 'weight' ? 0 : -Infinity) && !naNumbers.includes(value);
  }
}

function spread(
  column: Float64Array,
  block: Float64Array,
  first: number,
  step: number,
  gaps: boolean,
  faulty: Uint8Array,
): void {
  for (let i = 0, to = first; i < column.length; i++, to += step) {
    const value = (block[to] = column[i]!);
    if (!Number.isFinite(value) && !(gaps && Number.isNaN(value))) faulty[i] = 1;
  }
}

function withoutBigInts(_: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value;
}
