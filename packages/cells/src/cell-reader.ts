import { CategoryIndex, UNSEEN, valueOf } from './categories.js';
import type { Categories } from './categories.js';
import { momentOf, writeDate } from './dates.js';
import { quote } from './names.js';
import { POINT, isMissing, numberOf, parseNumber } from './numbers.js';
import type { NumberFormat } from './numbers.js';
import { widthOf } from './schema.js';
import type { TableColumn, TableSchema } from './schema.js';

/** How a file, or a program, writes its cells. */
export interface Source {
  readonly format: NumberFormat;
  /** It tells text from numbers and from missing values, as JSON and Parquet do and CSV does not. */
  readonly typed?: boolean | undefined;
}

export const OBJECTS: Source = { format: POINT, typed: true };

export type CellRule = Omit<TableColumn, 'categories'> & { readonly categories?: Categories | undefined };
export type Verdict = 'read' | 'missing' | 'bad';

// Fewer than for numbers: "none" and "-" are categories in their own right.
export const NO_CATEGORY = new Set(['NA', 'N/A', 'n/a', '#N/A', 'NaN', 'nan', 'NULL', 'null', '\\N', '?']);

/** A single value as text, which is empty for a missing one. A list or an object has none. */
export function spell(cell: unknown): string | undefined {
  if (typeof cell === 'string') return cell;
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : cell.toISOString();
  return typeof cell === 'number' || typeof cell === 'bigint' || typeof cell === 'boolean' ? String(cell) : undefined;
}

/** Turns the cells of one column into numbers: a number, a category's code, or the parts of a date. */
export class CellReader {
  /** The numbers among the `naValues`. */
  readonly naNumbers: readonly number[];
  private readonly naValues: readonly string[];
  private readonly index?: CategoryIndex;
  /** A model that was trained on CSV took NA for missing, so it does wherever the word comes from. */
  private readonly trainedOnTyped: boolean;

  constructor(
    readonly rule: CellRule,
    { format, naValues = [] }: Pick<TableSchema, 'format' | 'naValues'>,
  ) {
    this.naValues = [...naValues, ...(rule.naValues ?? [])].map((text) => text.trim().normalize());
    this.naNumbers = this.naValues.map((text) => parseNumber(text, POINT)).filter((value) => !Number.isNaN(value));
    this.index = rule.categories && CategoryIndex.of(rule.categories);
    this.trainedOnTyped = format === 'jsonl' || format === 'parquet';
  }

  /** Writes the cell's values from `into[at]` on. They are NaN unless it was read. */
  read(cell: unknown, source: Source, into: Float64Array, at: number): Verdict {
    const { rule, index } = this;
    const declared = this.naValues.length > 0 && this.isDeclaredMissing(cell, source);
    if (!declared) {
      const value = index ? this.codeOf(cell, source, index) : rule.date ? NaN : numberOf(cell, source.format);
      into[at] = value;
      if (!Number.isNaN(value)) return 'read';
      const moment = (rule.date || rule.seconds) && momentOf(cell);
      if (moment) {
        if (rule.date) writeDate(moment, into, at);
        else into[at] = moment.seconds;
        return 'read';
      }
    }
    into.fill(NaN, at, at + widthOf(rule));
    const text = spell(cell);
    return declared || (text !== undefined && isMissing(text)) ? 'missing' : 'bad';
  }

  /** What is wrong with a cell that was not read. */
  problem(cell: unknown, verdict: Verdict): string {
    const text = spell(cell);
    if (text === undefined)
      return `${Array.isArray(cell) || ArrayBuffer.isView(cell) ? '[…]' : '{…}'} is not a single value`;
    if (verdict === 'missing') return `the value is missing${text.trim() && ` (${quote(text)})`}`;
    return `${quote(text)} is not ${this.rule.date ? 'a date such as 2024-01-31 or 2024-01-31T09:30:00Z' : 'a number'}`;
  }

  private isDeclaredMissing(cell: unknown, { format, typed }: Source): boolean {
    if (typeof cell === 'number') return this.naNumbers.includes(cell);
    if (this.naValues.includes(spell(cell)?.trim().normalize() ?? '\n')) return true;
    const isText = this.index && (this.rule.text || (typed && this.trainedOnTyped));
    return !isText && this.naNumbers.length > 0 && this.naNumbers.includes(numberOf(cell, format));
  }

  private codeOf(cell: unknown, { format, typed }: Source, index: CategoryIndex): number {
    if (typeof cell === 'number') return Number.isNaN(cell) ? NaN : index.byValue(cell);
    if (typeof cell === 'bigint' && Number.isSafeInteger(Number(cell))) return index.byValue(Number(cell));
    const exact = index.byText.get(cell);
    if (exact !== undefined) return exact;
    const text = spell(cell)?.trim().normalize();
    if (!text) return NaN;
    const known = index.byText.get(text);
    if (known !== undefined) return known;
    // The categories of a column of Parquet dates are their seconds.
    const moment = index.merged && !this.rule.text && momentOf(cell);
    if (moment) return index.byValue(moment.seconds);
    if (typeof cell !== 'string' || this.rule.text === true) return UNSEEN;
    if (NO_CATEGORY.has(text)) return typed && this.trainedOnTyped ? UNSEEN : NaN;
    // A spreadsheet that has saved a file has also made 1 of 01.
    const isNumber = (index.merged && !this.rule.text) || (index.digits && !typed && /^[1-9]\d*$|^0$/.test(text));
    return isNumber ? index.byValue(valueOf(text, format)) : UNSEEN;
  }
}
