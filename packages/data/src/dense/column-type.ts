import { isMissing, isNumber, momentOf, truthOf } from '#cells';

/** A few words among many numbers, such as "unknown" among ages, stand for missing values. */
const MAX_STRAY_WORDS = 3;
const MIN_VALUES_FOR_STRAYS = 10;

/** Leading zeros, or more digits than a double holds: reading it as a number would change it. */
export function isCode(text: string): boolean {
  return /^[+-]?(0\d|\d{16,}(\.0*)?$)/.test(text);
}

/** What pandas calls an index that has become a column. */
export function isIndexName(name: string): boolean {
  return /^(index|level_0|unnamed: 0(\.\d+)?|__index_level_\d+__)$/i.test(name);
}

export function isIdName(name: string): boolean {
  return (
    /(^|[^a-z])(id|uuid|key)$|^row ?(number|no|id)$/i.test(name) || /[a-z](Id|ID)$/.test(name) || isIndexName(name)
  );
}

export interface ColumnType {
  readonly type: 'numbers' | 'dates' | 'categories' | 'empty';
  /** How many different numbers or dates it has. */
  readonly count: number;
  readonly strays: readonly string[];
}

/** What a column holds, from its different values. With `typedText`, some that look like numbers are text. */
export function columnType(texts: readonly string[], typedText: boolean): ColumnType {
  const filled = texts.filter((text) => !isMissing(text));
  // With no number beside them, words such as None are categories.
  if (filled.length === 0) return { type: texts.length > 0 ? 'categories' : 'empty', count: texts.length, strays: [] };
  const tests = {
    numbers: (text: string) => isNumber(text) || truthOf(text) !== undefined,
    dates: (text: string) => momentOf(text) !== undefined,
  };
  for (const type of ['numbers', 'dates'] as const) {
    const strays: string[] = [];
    const fits = filled.every((text) => tests[type](text) || strays.push(text) <= MAX_STRAY_WORDS);
    const count = filled.length - strays.length;
    if (!fits || (strays.length > 0 && count < MIN_VALUES_FOR_STRAYS)) continue;
    if (type === 'dates' || !(typedText || filled.some(isCode))) return { type, count, strays };
  }
  return { type: 'categories', count: filled.length, strays: [] };
}

/** As for numbers, a stray word does not change the column's type. */
export function holdsTruths(cells: readonly string[]): boolean {
  const truths = cells.filter((cell) => truthOf(cell) !== undefined).length;
  return truths > 0 && 2 * truths >= cells.filter((cell) => !isMissing(cell)).length;
}

/** A column counts as numbers unless words outnumber them, so that a stray word is reported as a bad cell. */
export function holdsNumbers(cells: readonly string[]): boolean {
  let [numbers, words] = [0, 0];
  for (const cell of cells) {
    if (isNumber(cell)) numbers++;
    else if (!isMissing(cell)) words++;
    if (2 * numbers >= cells.length) return true;
  }
  return numbers > 0 && numbers >= words;
}

/** How many rows decide the types of the columns. */
export const SAMPLE_ROWS = 1000;
