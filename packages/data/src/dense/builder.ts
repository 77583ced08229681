import { InputError } from '#api';
import { UNSEEN, spell, widthOf, writeDate } from '#cells';
import type { Verdict } from '#cells';
import { ByteMemo } from '../byte-memo.js';
import { diagnose, isDroppable } from '../cell.js';
import { UNDECODED, quote } from '../messages.js';
import { readNumber } from '../read-number.js';
import type { Binding, RowSink } from '../sink.js';
import { TableWriter } from '../table-writer.js';
import type { Destination, Reading } from '../table-writer.js';
import { FieldReader, fieldsOf } from './fields.js';

/** Turns the cells of named columns into a table's rows, whatever format they come from. */
export class TableBuilder implements RowSink {
  readonly numeric: readonly boolean[];
  /** A value for each field, and after those the parts of each date. */
  readonly row: Float64Array;
  readonly dropMissing: boolean;
  readonly writer: TableWriter;
  private readonly readers: readonly FieldReader[];
  /** Where each field's values lie in `row`. */
  private readonly slots: readonly number[];
  /** For each value of the features, its place in `row`, and how many features it is one-hot among, or -1. */
  private readonly places: Int32Array;
  private readonly sizes: Int32Array;
  private readonly labelAt: number;
  private readonly weightAt: number;
  private readonly firstKept: number;
  private readonly texts: string[];
  private memos: { binding?: Binding; byField: (ByteMemo | undefined)[] } = { byField: [] };

  constructor(
    private readonly reading: Reading,
    destination: Destination,
  ) {
    const { schema, keep } = reading;
    const fields = fieldsOf(reading);
    this.readers = fields.map((field, i) => new FieldReader(field, i, schema));
    this.numeric = this.readers.map(
      ({ field: { role, categories, date }, naNumbers }) =>
        (role === 'feature' || role === 'label') && !categories && !date && naNumbers.length === 0,
    );
    let length = fields.length;
    this.slots = fields.map((field, i) => (field.date ? (length += widthOf(field)) - widthOf(field) : i));
    this.row = new Float64Array(length);
    const values = fields.flatMap((column, i) =>
      Array.from({ length: column.role === 'feature' ? widthOf(column) : 0 }, (_, part) => ({
        place: this.slots[i]! + part,
        size: column.categories && !schema.codes ? column.categories.length : -1,
      })),
    );
    this.places = Int32Array.from(values, ({ place }) => place);
    this.sizes = Int32Array.from(values, ({ size }) => size);
    this.firstKept = fields.length - keep.length;
    this.labelAt = Math.max(
      0,
      fields.findIndex(({ role }) => role === 'label'),
    );
    this.weightAt = Math.max(
      0,
      fields.findIndex(({ role }) => role === 'weight'),
    );
    this.texts = keep.map(() => '');
    this.dropMissing = reading.dropMissing;
    this.writer = new TableWriter(reading, destination, values.length);
  }

  cell(field: number, bytes: Buffer, start: number, end: number, binding: Binding): boolean {
    const { row } = this;
    const { field: rule, naNumbers } = this.readers[field]!;
    if (rule.role === 'unused') return true;
    if (rule.date || field >= this.firstKept) {
      const text = bytes.toString('utf8', start, end);
      return !text.includes(UNDECODED) && this.take(field, text, binding) === 'read';
    }
    if (!rule.categories && readNumber(bytes, start, end, binding.format.decimal.charCodeAt(0), row, field) === end) {
      if (row[field]! >= 0 && !naNumbers.includes(row[field]!)) return true;
    }
    if (this.memos.binding !== binding) this.memos = { binding, byField: [] };
    const memo = (this.memos.byField[field] ??= new ByteMemo((text) =>
      !text.includes(UNDECODED) && this.take(field, text, binding) === 'read' ? row[field] : undefined,
    ));
    const value = memo.get(bytes, start, end);
    if (value === undefined) return false;
    row[field] = value;
    return true;
  }

  add(cells: readonly unknown[], binding: Binding, where: () => string): void {
    const { indexes, format } = binding;
    let lacking: string[] | undefined;
    for (let i = 0; i < indexes.length; i++) {
      const cell = cells[indexes[i]!];
      const verdict = this.take(i, cell, binding);
      if (verdict === 'read') continue;
      const reader = this.readers[i]!;
      const { name, role } = reader.field;
      const refuse = (problem: string) => new InputError(`${where()}, column ${quote(name)}: ${problem}`);
      if (role === 'weight' && this.row[i]! < 0) throw refuse(`a weight cannot be negative, as ${this.row[i]} is`);
      const unlabelled = role === 'label' && verdict === 'missing' && this.reading.schema.gaps;
      const droppable = this.dropMissing && (verdict === 'missing' || isDroppable(cell));
      // Once a row is to be dropped, its other faults are only counted.
      if (!lacking && !unlabelled && !droppable) throw refuse(diagnose(reader, cell, verdict, format));
      (lacking ??= []).push(name);
    }
    if (lacking) this.writer.drop(lacking, this.texts);
    else this.keep();
  }

  addColumns(given: readonly ArrayLike<unknown>[], binding: Binding, where: (row: number) => string): void {
    const { row, readers, slots } = this;
    const own = { ...binding, indexes: [...given.keys()] };
    const isPacked = (field: number) => this.numeric[field]! && given[field] instanceof Float64Array;
    const packed = own.indexes.filter(isPacked);
    const others = own.indexes.filter((field) => !isPacked(field));
    const numbers = packed.map((field) => given[field] as Float64Array);
    const isTimes = given.map((column, field) => readers[field]!.rule.date && column instanceof Float64Array);
    for (let at = 0; at < given[0]!.length; at++) {
      let whole = true;
      for (let i = 0; i < packed.length; i++) {
        const value = (row[packed[i]!] = numbers[i]![at]!);
        if (!Number.isFinite(value) && !(Number.isNaN(value) && readers[packed[i]!]!.mayBeMissing)) whole = false;
      }
      for (let i = 0; i < others.length && whole; i++) {
        const field = others[i]!;
        const cell = given[field]![at];
        if (isTimes[field] && Number.isFinite(cell))
          writeDate({ seconds: cell as number, offset: 0 }, row, slots[field]!);
        else whole = this.take(field, cell, own) === 'read';
      }
      if (whole) {
        this.keep();
      } else {
        const cells = given.map((column, field) =>
          isTimes[field] ? new Date(1000 * (column[at] as number)) : column[at],
        );
        this.add(cells, own, () => where(at));
      }
    }
  }

  keep(): void {
    const { row, places, sizes, writer } = this;
    const { sparse, schema } = this.reading;
    const { values } = writer;
    let to = sparse ? 0 : writer.rows * schema.featureCount;
    for (let i = 0; i < sizes.length; i++) {
      const size = sizes[i]!;
      const value = row[places[i]!]!;
      if (size < 0) {
        if (!sparse) values[to] = value;
        else if (value !== 0) writer.put(to, value);
        to++;
      } else {
        if (value >= 0 && sparse) writer.put(to + value, 1);
        else if (value >= 0) values[to + value] = 1;
        to += size;
      }
    }
    writer.endRow(row[this.labelAt]!, row[this.weightAt], this.texts);
  }

  drop(): void {
    this.writer.drop([]);
  }

  private take(field: number, cell: unknown, binding: Binding): Verdict {
    if (field >= this.firstKept) {
      this.texts[field - this.firstKept] = spell(cell) ?? JSON.stringify(cell, withoutBigInts);
      return 'read';
    }
    const reader = this.readers[field]!;
    const { role, categories } = reader.field;
    if (role === 'unused') return 'read';
    const verdict = reader.take(cell, binding, this.row, this.slots[field]!);
    if (role === 'label' && categories && this.row[field] === UNSEEN) this.writer.noteOtherLabel(spell(cell)!.trim());
    return role === 'weight' && this.row[field]! < 0 ? 'bad' : verdict;
  }
}

function withoutBigInts(_: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value;
}
