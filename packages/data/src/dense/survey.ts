import { InputError } from '#api';
import { DATE_PARTS, UNSEEN, momentOf, quote } from '#cells';
import { ByteMemo } from '../byte-memo.js';
import { CategorySurvey } from '../categories.js';
import { UNDECODED } from '../cell.js';
import type { Binding, RowWatch } from '../sink.js';
import type { ColumnOptions } from './choose-fields.js';
import { columnType, isIdName } from './column-type.js';
import { FieldReader } from './fields.js';
import type { Field, Rules } from './fields.js';

/** For classes, and for categories that take a feature each in a dense table. */
export const FEW_CATEGORIES = 10_000;
export const MAX_CATEGORIES = 2_000_000;
/** So many different numbers or dates settle a column's type. */
export const DECISIVE_VALUES = 1000;

/** Learns the categories, classes and types of a table's columns while the driver scans it. */
export class Survey implements RowWatch {
  readonly numeric: readonly boolean[];
  watched: readonly number[];
  needed: readonly number[] = [];
  /** For each field that is or was watched. */
  readonly values: readonly (CategorySurvey | undefined)[];
  /** How many rows had something new, but will be dropped. */
  skipped = 0;
  /** The columns that were found to hold numbers or dates, and then no longer watched. */
  readonly settled: string[] = [];
  private readonly readers: readonly FieldReader[];
  /** The fields that can make a row be dropped. */
  private readonly dropping: readonly number[];
  /** The fields whose categories are the seconds of their dates. */
  private readonly timed: readonly (true | undefined)[];
  private readonly memos: readonly (ByteMemo | undefined)[];
  private readonly scratch = new Float64Array(DATE_PARTS.length);

  constructor(
    readonly fields: readonly Field[],
    readonly rules: Rules,
    private readonly options: ColumnOptions,
  ) {
    const where = (test: (field: Field) => unknown) => [...fields.keys()].filter((i) => test(fields[i]!));
    this.readers = fields.map((field, i) => new FieldReader(field, i, rules));
    this.numeric = fields.map(({ role, learn, likelyNumbers, categories, date }) =>
      learn ? likelyNumbers === true : role !== 'kept' && !categories && !date,
    );
    this.values = fields.map((field) =>
      field.learn || field.categories
        ? new CategorySurvey(field, field.role === 'label' ? 'class' : 'category')
        : undefined,
    );
    this.memos = this.values.map(
      (values) => values && new ByteMemo((text) => (!text.includes(UNDECODED) && values.has(text) ? 1 : undefined)),
    );
    this.timed = fields.map(({ seconds }) => seconds);
    this.dropping = where(({ role }) => (options.dropMissing ? role !== 'kept' : rules.gaps && role === 'label'));
    this.watched = this.watch(where(({ learn, categories }) => learn ?? categories));
  }

  knows(field: number, bytes: Buffer, start: number, end: number): boolean {
    return this.memos[field]!.get(bytes, start, end) !== undefined;
  }

  knowsAll(field: number, cells: ArrayLike<unknown>): boolean {
    const seen = this.values[field]!;
    for (let i = 0; i < cells.length; i++) if (!seen.has(this.asSeen(field, cells[i]))) return false;
    return true;
  }

  needsOthers(field: number, cells: ArrayLike<unknown>): boolean {
    const gapDrops = this.dropping.includes(field) && !this.readers[field]!.mayBeMissing;
    return !this.knowsAll(field, gapDrops ? Array.from(cells).filter((cell) => cell !== null) : cells);
  }

  /** Returns whether the row had anything new. */
  see(cells: readonly unknown[], binding: Binding, where: () => string): boolean {
    const { readers, scratch, values } = this;
    const cellOf = (field: number) => this.asSeen(field, cells[field]);
    if (this.watched.every((field) => values[field]!.has(cellOf(field)))) return false;
    // A class that only dropped rows have could never be fitted.
    if (this.dropping.some((field) => readers[field]!.take(cellOf(field), binding, scratch, 0) !== 'read')) {
      this.skipped++;
      return true;
    }
    for (const field of this.watched) {
      const [cell, seen] = [cellOf(field), values[field]!];
      if (seen.has(cell)) continue;
      readers[field]!.read(cell, binding, scratch, 0);
      if (scratch[0] === UNSEEN) this.learn(field, cell, binding, where);
      else seen.pass(cell);
    }
    return true;
  }

  seeColumns(
    columns: readonly (ArrayLike<unknown> | undefined)[],
    binding: Binding,
    where: (row: number) => string,
  ): void {
    const { length } = columns.find(Boolean) ?? [];
    for (let row = 0; row < length && this.watched.length > 0; row++) {
      let known = true;
      for (const field of this.watched) known &&= this.values[field]!.has(this.asSeen(field, columns[field]![row]));
      if (known) continue;
      const cells = columns.map((column, field) => column && this.readers[field]!.cellIn(column, row));
      this.see(cells, binding, () => where(row));
    }
  }

  private asSeen(field: number, cell: unknown): unknown {
    return (this.timed[field] && momentOf(cell)?.seconds) ?? cell;
  }

  private learn(field: number, cell: unknown, binding: Binding, where: () => string): void {
    const { name, role, learn, text } = this.fields[field]!;
    const seen = this.values[field]!;
    const before = seen.size;
    seen.add(cell, binding, where);
    if (!learn || seen.size === before) return;
    const mayBeId = learn === 'type' && role === 'feature';
    const isSettled =
      learn === 'type' &&
      seen.size === DECISIVE_VALUES &&
      !text &&
      !(mayBeId && isIdName(name)) &&
      columnType(seen.texts(), seen.typedText).type !== 'categories';
    if (isSettled) this.settled.push(name);
    if (isSettled || (mayBeId && seen.size > MAX_CATEGORIES)) {
      this.watched = this.watch(this.watched.filter((other) => other !== field));
      return;
    }
    const { codes, sparse } = this.options;
    const limit = role === 'feature' && (codes || sparse || mayBeId) ? MAX_CATEGORIES : FEW_CATEGORIES;
    if (seen.size <= limit) return;
    const fix =
      role === 'label'
        ? 'choose a --label of classes, or fit a regression'
        : `leave it out of --one-hot${limit === FEW_CATEGORIES ? ', or set `codes` or `sparse`' : ''}`;
    throw new InputError(`${where()}: column ${quote(name)} has over ${limit} different values; ${fix}`);
  }

  private watch(fields: readonly number[]): readonly number[] {
    this.needed = fields.length > 0 ? [...new Set([...fields, ...this.dropping])] : [];
    return fields;
  }
}
