import { InputError } from '#api';
import { categoryOf } from './cell.js';
import { nameKey } from './columns.js';
import { UNDECODED, list, quote } from './messages.js';
import { parseNumber } from './numbers.js';
import type { NumberFormat } from './numbers.js';
import type { Notices } from './table.js';

export type Categories = readonly number[] | readonly string[];

export const UNSEEN = -1;
export const MISSING = -2;
const MAX_CATEGORIES = 10_000;

/** NaN also for a long code, which a double would confuse with its neighbours. */
function valueOf(text: string, format: NumberFormat): number {
  return /^\d{16,}$/.test(text) ? NaN : parseNumber(text, format) + 0;
}

/** Finds cells among known categories. If all of those are numbers, 1, 1.0 and +1 are the same. */
export class CategoryIndex {
  private readonly positions: Map<unknown, number>;
  private readonly numeric: boolean;

  constructor(categories: Categories) {
    this.positions = new Map(categories.map((category, i) => [String(category), i]));
    this.numeric = categories.every((category) => String(Number(category)) === String(category));
  }

  /** A position, or else UNSEEN or MISSING. */
  find(cell: unknown, format: NumberFormat): number {
    const known = this.positions.get(cell);
    if (known !== undefined) return known;
    const text = categoryOf(cell);
    if (text === undefined) return MISSING;
    const byValue = this.numeric ? this.positions.get(String(valueOf(text, format))) : undefined;
    return byValue ?? this.positions.get(text) ?? UNSEEN;
  }
}

/** Gathers the distinct values of one column, or with `known` those that an earlier table did not have. */
export class CategorySurvey {
  private readonly cells = new Set<unknown>();
  private readonly found = new Map<string, { value: number; where: string }>();
  private readonly index?: CategoryIndex;

  constructor(
    private readonly name: string,
    private readonly isLabel: boolean,
    private readonly known?: Categories,
  ) {
    this.index = known && new CategoryIndex(known);
  }

  /** Whether `add` would learn nothing from the cell. */
  has(cell: unknown): boolean {
    return this.cells.has(cell) || (this.known !== undefined && this.found.size >= MAX_CATEGORIES);
  }

  add(cell: unknown, format: NumberFormat, where: string): void {
    const text = categoryOf(cell);
    if (text === undefined || this.has(cell)) return;
    this.cells.add(cell);
    if (this.found.has(text) || (this.index && this.index.find(cell, format) !== UNSEEN)) return;
    this.found.set(text, { value: valueOf(text, format), where });
    if (this.found.size > MAX_CATEGORIES) {
      const fix = this.isLabel ? 'choose a --label of classes, or fit a regression' : 'leave it out of --one-hot';
      throw new InputError(`${where}: column ${quote(this.name)} has over ${MAX_CATEGORIES} different values; ${fix}`);
    }
  }

  finish(logger: Notices): Categories {
    const texts = [...this.found.keys()];
    const at = (text: string) => `${this.found.get(text)!.where}, column ${quote(this.name)}`;
    if (this.known) {
      const rule = this.isLabel ? 'which no prediction can match' : 'which count as none of its categories';
      if (texts.length) logger.warn(`${at(texts[0]!)}: the model has not seen ${list(texts.map(quote))}, ${rule}`);
      return this.known;
    }
    const words = texts.filter((text) => Number.isNaN(this.found.get(text)!.value));
    if (words.length === 0) {
      return [...new Set(Array.from(this.found.values(), ({ value }) => value))].sort((a, b) => a - b);
    }
    const kind = this.isLabel ? 'class' : 'category';
    // It is no error, since sound UTF-8 may also hold this character, left by an earlier conversion.
    const garbled = words.find((text) => text.includes(UNDECODED));
    if (garbled) {
      logger.warn(
        `${at(garbled)}: ${quote(garbled)} has lost a letter, so unlike names may count as one ${kind}; save the file as UTF-8`,
      );
    }
    if (2 * words.length < texts.length) {
      logger.warn(
        `${at(words[0]!)}: ${quote(words[0]!)} is a ${kind} of its own among numbers; correct it if it is a slip`,
      );
    }
    const spellings = new Map<string, string>();
    for (const text of texts) {
      const key = nameKey(text).replace(/\.$/, '');
      const twin = spellings.get(key);
      if (twin) {
        logger.warn(`${at(text)}: ${quote(text)} is another ${kind} than ${quote(twin)}; correct it if they are one`);
        break;
      }
      spellings.set(key, text);
    }
    return texts.sort();
  }
}
