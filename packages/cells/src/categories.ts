import { POINT, parseNumber } from './numbers.js';
import type { NumberFormat } from './numbers.js';

export type Categories = readonly number[] | readonly string[];

/** The code of a category that the schema lacks. */
export const UNSEEN = -1;

/** NaN also for a long code, which a double would confuse with its neighbours. */
export function valueOf(text: string, format: NumberFormat): number {
  return /^[+-]?\d{16,}(\.0*)?$/.test(text) ? NaN : parseNumber(text, format) + 0;
}

const indexes = new WeakMap<Categories, CategoryIndex>();

/** Finds the positions of categories, by their spelling or by the number that they spell. */
export class CategoryIndex {
  readonly byText = new Map<unknown, number>();
  /** Whether all are spelled as JavaScript writes numbers, as they are once 1, 1.0 and +1 have been merged. */
  readonly merged: boolean;
  /** Whether all are whole numbers, perhaps with leading zeros. */
  readonly digits: boolean;
  private values?: Map<number, number>;

  private constructor(private readonly categories: Categories) {
    categories.forEach((category, i) => this.byText.set(String(category), i));
    this.merged = categories.every((category) => String(Number(category)) === String(category));
    this.digits = categories.every((category) => /^\d+$/.test(String(category)));
  }

  /** One for each list, since a list may have a million names. */
  static of(categories: Categories): CategoryIndex {
    if (!indexes.has(categories)) indexes.set(categories, new CategoryIndex(categories));
    return indexes.get(categories)!;
  }

  /** 1 finds "1", or else "01" if no other category spells that number. */
  byValue(value: number): number {
    if (!this.values) {
      const values = (this.values = new Map<number, number>());
      this.categories.forEach((category, i) => {
        const spelled = valueOf(String(category), POINT);
        if (Number.isNaN(spelled)) return;
        values.set(spelled, values.has(spelled) ? (this.byText.get(String(spelled)) ?? UNSEEN) : i);
      });
    }
    return this.values.get(value) ?? this.byText.get(Number.isNaN(value) || String(value)) ?? UNSEEN;
  }
}
