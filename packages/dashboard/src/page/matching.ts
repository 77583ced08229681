import type { Cell } from '#store/comparison.js';

/** What a filter looks at in a row. */
export interface Searchable {
  /** Such as its id and its job. */
  texts: (string | undefined)[];
  /** Its metrics and parameters, by name. */
  cells: [name: string, value: Cell][];
  /** Those that are not shown, which only a condition finds. */
  hidden?: Searchable['cells'];
}

const TESTS: Record<string, (value: Cell, wanted: string) => boolean> = {
  '=': isSame,
  '!=': (value, wanted) => !isSame(value, wanted),
  '<': (value, wanted) => Number(value) < toNumber(wanted),
  '>': (value, wanted) => Number(value) > toNumber(wanted),
  '<=': (value, wanted) => Number(value) <= toNumber(wanted),
  '>=': (value, wanted) => Number(value) >= toNumber(wanted),
};
const OPERATOR = /\s*([<>!]?=|[<>])\s*/g;
/** Tables round numbers to this many digits, and a number is found as it is shown. */
const SHOWN_DIGITS = [5, 6, 17];

/** Each word of the filter must hold. It is a text or a number to find, or a condition such as `loss<0.3`. */
export function matcherOf(filter: string): (row: Searchable) => boolean {
  const words = filter.toLowerCase().replace(OPERATOR, '$1').split(/\s+/);
  const tests = words.filter(Boolean).map(testOf);
  return (row) => tests.every((test) => test(row));
}

function testOf(word: string): (row: Searchable) => boolean {
  const has = (text?: string): boolean => text?.toLowerCase().includes(word) ?? false;
  const [name, operator, ...rest] = word.split(OPERATOR);
  const wanted = rest.join('');
  const holds = ([key, value]: Searchable['cells'][number]): boolean => {
    if (value === undefined) return false;
    if (typeof value === 'string' && has(value)) return true;
    if (!operator) return has(key) || isSame(value, word);
    // A condition that is still being typed keeps the rows that it could apply to.
    return key.toLowerCase() === name && (!wanted || TESTS[operator]!(value, wanted));
  };
  return ({ texts, cells, hidden = [] }) => texts.some(has) || cells.some(holds) || (!!operator && hidden.some(holds));
}

function toNumber(text: string): number {
  return Number(text.replaceAll(',', ''));
}

function isSame(value: Cell, wanted: string): boolean {
  if (typeof value !== 'number') return value?.toLowerCase() === wanted;
  const number = toNumber(wanted);
  // Whole numbers are shown in full.
  const digits = Number.isInteger(value) ? [17] : SHOWN_DIGITS;
  return !Number.isNaN(number) && digits.some((count) => Number(value.toPrecision(count)) === number);
}
