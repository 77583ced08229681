import { NO_CATEGORY, isNumber, list, momentOf, quote, spell } from '#cells';
import type { NumberFormat, Verdict } from '#cells';
import type { FieldReader } from './dense/fields.js';

/** What bytes that are not UTF-8 decode to. */
export const UNDECODED = '\ufffd';

export const DROP = 'pass --drop-missing to leave out such rows';

const LEDGER_NEGATIVE = /^\s*(\(\d[\d.,]*\)|\d[\d.,]*-)\s*$/;
const WITH_UNIT = /^\s*[-+]?(\p{Sc}\s?-?[\d.,]*\d|[\d.,]*\d\s?[\p{Sc}%])\s*$/u;

/** A cell as text, for telling a column's type. */
export function textOf(cell: unknown): string {
  if (typeof cell === 'boolean') return String(Number(cell));
  return spell(cell) ?? (Array.isArray(cell) || ArrayBuffer.isView(cell) ? '[…]' : '{…}');
}

/** A number in another notation is not missing: dropping those would bias the data. */
export function isDroppable(cell: unknown): boolean {
  return typeof cell !== 'string' || !(isNumber(cell) || LEDGER_NEGATIVE.test(cell) || WITH_UNIT.test(cell));
}

/** Why a cell cannot be used, and what to do. Under a schema it is too late to choose or type the columns. */
export function diagnose(
  reader: FieldReader,
  cell: unknown,
  verdict: Verdict,
  format: NumberFormat,
  chosen = false,
): string {
  const [problem, text] = [reader.problem(cell, verdict), spell(cell)];
  const isFree = chosen && reader.role === 'feature';
  if (verdict === 'missing') {
    const isWord = chosen && reader.rule.categories && NO_CATEGORY.has(text!.trim());
    const fix = `${isWord ? 'name the column in --text if that is a value like any other, ' : ''}fill it in, or ${DROP}`;
    return `${problem}; ${fix}${isFree ? ', or --impute to keep them' : ''}`;
  }
  const fixes = ['correct it', ...(isFree ? ['--exclude the column'] : [])];
  if (text === undefined) return `${problem}; ${fixes.join(', ')}, or ${DROP}`;
  if (chosen) fixes.push('name it in --na-values if it means a missing value');
  if (reader.rule.date) return `${problem}; ${fixes.join(', ')}${isDroppable(cell) ? `, or ${DROP}` : ''}`;
  if (LEDGER_NEGATIVE.test(text)) return `${problem}; write a negative one with a minus in front`;
  if (WITH_UNIT.test(text)) return `${problem}; write it without the currency or percent sign`;
  if (isNumber(text)) {
    return (
      `${quote(text)} is unclear where the decimal mark is "${format.decimal}"; ` +
      'write every number one way, and in CSV name the mark with --decimal'
    );
  }
  if (isFree) fixes.push(`encode the column with ${momentOf(cell) ? '--dates' : '--one-hot'}`);
  return `${problem}; ${fixes.join(', ')}, or ${DROP}`;
}

/** Which column cost how many rows, from the `droppedBy` of any number of tables. */
export function explainDropped(droppedBy: Iterable<readonly [string, number]>): string {
  const totals = new Map<string, number>();
  for (const [name, rows] of droppedBy) totals.set(name, (totals.get(name) ?? 0) + rows);
  const ranked = [...totals].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
  return list(ranked.map(([name, rows]) => `${quote(name)} in ${rows}`));
}
