import { quote } from './messages.js';
import { isMissing, isNumber, parseNumber } from './numbers.js';
import type { NumberFormat } from './numbers.js';

export const DROP = 'pass --drop-missing to leave out such rows';
/** For the formats that have no decimal mark of their own. */
export const POINT: NumberFormat = { decimal: '.', chosen: false };

const LEDGER_NEGATIVE = /^\s*(\(\d[\d.,]*\)|\d[\d.,]*-)\s*$/;
const WITH_UNIT = /^\s*[-+]?(\p{Sc}\s?-?[\d.,]*\d|[\d.,]*\d\s?[\p{Sc}%])\s*$/u;
// Fewer than for numbers: "none" and "-" are categories in their own right.
const NO_CATEGORY = /^(|NA|N\/A|n\/a|#N\/A|NaN|nan|NULL|null|\\N|\?)$/;

/** The finite number in a cell of any format, or NaN. */
export function numberOf(cell: unknown, format: NumberFormat): number {
  if (typeof cell === 'number') return Number.isFinite(cell) ? cell : NaN;
  if (typeof cell === 'string') return parseNumber(cell, format);
  return typeof cell === 'boolean' || typeof cell === 'bigint' ? Number(cell) : NaN;
}

/** The name of the category in a cell, if there is one. */
export function categoryOf(cell: unknown): string | undefined {
  const text = isPlain(cell) ? String(cell).trim().normalize() : '';
  return NO_CATEGORY.test(text) ? undefined : text;
}

/** A cell as text, for telling a column's type. */
export function textOf(cell: unknown): string {
  if (isPlain(cell)) return String(typeof cell === 'boolean' ? Number(cell) : cell);
  if (cell === null || cell === undefined) return '';
  return Array.isArray(cell) || ArrayBuffer.isView(cell) ? '[…]' : '{…}';
}

/** A number in another notation is not missing: dropping those would bias the data. */
export function isDroppable(cell: unknown): boolean {
  return typeof cell !== 'string' || !(isNumber(cell) || LEDGER_NEGATIVE.test(cell) || WITH_UNIT.test(cell));
}

/** Why a cell cannot be used, and what to do. */
export function diagnose(cell: unknown, format: NumberFormat): string {
  const text = textOf(cell);
  if (isMissing(text)) return `the value is missing${text.trim() && ` (${quote(text)})`}; fill it in, or ${DROP}`;
  if (!isPlain(cell)) return `${text} is not a single value; choose other --columns, or ${DROP}`;
  if (LEDGER_NEGATIVE.test(text)) return `${quote(text)} is not a number; write a negative one with a minus in front`;
  if (WITH_UNIT.test(text)) return `${quote(text)} is not a number; write it without the currency or percent sign`;
  if (isNumber(text)) {
    return (
      `${quote(text)} is unclear where the decimal mark is "${format.decimal}"; ` +
      'write every number one way, and in CSV name the mark with --decimal'
    );
  }
  return `${quote(text)} is not a number; correct it, choose other --columns, encode the column with --one-hot, or ${DROP}`;
}

function isPlain(cell: unknown): cell is string | number | boolean | bigint {
  return typeof cell === 'string' || typeof cell === 'number' || typeof cell === 'boolean' || typeof cell === 'bigint';
}
