import { quote } from '#cells';
import { readNumber } from '../read-number.js';
import type { Binding, RowSink } from '../sink.js';
import type { Notices } from '../table.js';
import { LF, SPACE } from '../text/dialect.js';
import { MAX_WHOLE, wholeOf } from './name-index.js';
import { addByRow, fieldFault, nameIn, nameProblem } from './names.js';
import type { Pairs } from './pairs.js';
import type { Form } from './plan-list.js';

const VALUE = 2;
const BRACE = 123;

/** What sets edges and ratings apart. */
export interface PairRules {
  readonly roles: readonly [string, string];
  /** A row is a name and any number of others. */
  readonly adjacency?: boolean;
  readonly dropMissing?: boolean;
  /** A pair of two names also stands for its mirror image, with its value times this. 0 if it does not. */
  readonly mirror: number;
  readonly leastValue: number;
  /** The value in the third cell, or what is wrong with it. It may only check a cell whose value is not used. */
  readonly valueOf: (cell: unknown, binding: Binding) => number | string;
}

/** Takes one file's edges or ratings. A plain row's names are numbered from their bytes, with no string made. */
export class PairSink implements RowSink {
  readonly numeric = [false, false, true];
  readonly row = new Float64Array(3);
  readonly dropMissing: boolean;
  /** Where the names of the row in hand lie. They get their numbers only once the row is kept. */
  private readonly sources: Buffer[] = [];
  private readonly starts: number[] = [0, 0];
  private readonly ends: number[] = [0, 0];
  private readonly wholes: number[] = [0, 0];
  private count = 2;
  /** The largest whole number that each name may be, while they are expected to be such. */
  private limits: readonly number[] | undefined;
  private readonly least: number;
  private readonly isPlain: boolean;

  constructor(
    private readonly pairs: Pairs,
    private readonly rules: PairRules,
    private readonly form: Form,
    private readonly logger: Notices,
  ) {
    const { matrix, numbered, indexes } = form;
    this.dropMissing = rules.dropMissing ?? false;
    this.limits = matrix ? [matrix.rows, matrix.columns] : numbered ? [MAX_WHOLE, MAX_WHOLE] : undefined;
    this.least = matrix ? 1 : 0;
    this.isPlain = rules.mirror === 0 || pairs.names[0] === pairs.names[1];
    // A value with a bound goes through `cell`, since `keep` could not say where it is wrong.
    this.numeric[VALUE] = indexes.length > VALUE && rules.leastValue === -Infinity;
  }

  cell(field: number, bytes: Buffer, start: number, end: number, binding: Binding): boolean {
    if (field >= VALUE) return this.takeValue(bytes, start, end, binding);
    const whole = wholeOf(bytes, start, end);
    const { limits } = this;
    if (whole >= 0 ? limits && (whole < this.least || whole > limits[field]!) : !this.isPlainName(bytes, start, end))
      return false;
    const slot = this.rules.adjacency && field > 0 ? this.count : field;
    if (this.rules.adjacency) this.count = slot + 1;
    this.wholes[slot] = whole;
    if (whole < 0) {
      this.sources[field] = bytes;
      this.starts[slot] = start;
      this.ends[slot] = end;
    }
    return this.isPlain;
  }

  keep(): void {
    const first = this.numberOf(0, 0);
    for (let slot = 1; slot < this.count; slot++) this.put(first, this.numberOf(1, slot), this.row[VALUE]!);
    this.pairs.rows++;
  }

  drop(): void {
    this.pairs.dropped++;
  }

  add(cells: readonly unknown[], binding: Binding, where: () => string): void {
    const { pairs, rules, form } = this;
    const value = rules.adjacency ? 1 : rules.valueOf(cells[VALUE], binding);
    const isLacking = (field: number) => nameIn(cells[field], binding) === '';
    if (this.dropMissing && (typeof value === 'string' || isLacking(0) || isLacking(1))) return this.drop();
    if (typeof value === 'string') throw fieldFault(where(), form, VALUE, value);

    const [ours, theirs] = pairs.names;
    const name = this.nameOf(cells[0], 0, binding, where);
    const first = ours.add(name);
    for (let i = 1; i < (rules.adjacency ? cells.length : 2); i++) {
      // NetworkX writes an edge's attributes after it.
      if (rules.adjacency && /^\s*$|^\{['}]/.test(cells[i] as string)) continue;
      const other = this.nameOf(cells[i], i, binding, where);
      if (this.isPlain) this.put(first, theirs.add(other), value);
      else pairs.put(first, theirs.add(other), value);
      if (!this.isPlain && other !== name) pairs.put(ours.add(other), theirs.add(name), value * rules.mirror);
    }
    pairs.rows++;
  }

  addColumns(columns: readonly ArrayLike<unknown>[], binding: Binding, where: (row: number) => string): void {
    const { pairs, rules } = this;
    const add: RowSink['add'] = (cells, _, here) => {
      const value = rules.valueOf(cells[VALUE], binding);
      if (typeof value === 'string' || !isShortWhole(cells[0]) || !isShortWhole(cells[1]))
        return this.add(cells, binding, here);
      this.put(pairs.names[0].addWhole(cells[0]), pairs.names[1].addWhole(cells[1]), value);
      pairs.rows++;
    };
    addByRow(add, columns, binding, where);
  }

  private numberOf(field: number, slot: number): number {
    const names = this.pairs.names[field]!;
    const whole = this.wholes[slot]!;
    return whole >= 0
      ? names.addWhole(whole)
      : names.addBytes(this.sources[field]!, this.starts[slot]!, this.ends[slot]!);
  }

  /** Whether `add` would neither trim it, nor skip it, nor have anything to say of it. */
  private isPlainName(bytes: Buffer, start: number, end: number): boolean {
    if (
      start === end ||
      this.form.matrix ||
      bytes[start]! <= SPACE ||
      bytes[end - 1]! <= SPACE ||
      bytes[start] === BRACE
    )
      return false;
    for (let at = start; at < end; at++) {
      const byte = bytes[at]!;
      if (byte === LF || (this.limits && (byte < 48 || byte > 57))) return false;
    }
    return (bytes[start]! | bytes[end - 1]!) < 128 || !/^\s|\s$/.test(bytes.toString('utf8', start, end));
  }

  private put(first: number, second: number, value: number): void {
    this.pairs.put(first, second, value);
    if (this.rules.mirror !== 0 && first !== second) this.pairs.put(second, first, value * this.rules.mirror);
  }

  private takeValue(bytes: Buffer, start: number, end: number, binding: Binding): boolean {
    const { row, rules } = this;
    const mark = binding.format.decimal.charCodeAt(0);
    if (readNumber(bytes, start, end, mark, row, VALUE) === end && row[VALUE]! >= rules.leastValue) return true;
    const value = rules.valueOf(bytes.toString('utf8', start, end), binding);
    if (typeof value === 'number') row[VALUE] = value;
    return typeof value === 'number';
  }

  private nameOf(cell: unknown, field: number, binding: Binding, where: () => string): string {
    const { form, limits } = this;
    const name = nameIn(cell, binding)!;
    const side = Math.min(field, 1);
    const problem = nameProblem(name, cell, this.rules.roles[side]!);
    if (problem) throw fieldFault(where(), form, field, problem);
    if (form.matrix) {
      if (/^\d+$/.test(name) && Number(name) >= 1 && Number(name) <= limits![side]!) return String(Number(name));
      throw fieldFault(
        where(),
        form,
        field,
        `${quote(name)} is not from 1 to ${limits![side]}, as the size line has it; correct one of them`,
      );
    }
    if (limits && !/^\d+$/.test(name)) {
      this.limits = undefined;
      this.logger.warn(`${where()}: read ${quote(name)} as a name, though most are whole numbers`);
    }
    return name;
  }
}

function isShortWhole(cell: unknown): cell is number {
  return Number.isInteger(cell) && (cell as number) >= 0 && (cell as number) <= MAX_WHOLE;
}
