export interface NumberFormat {
  readonly decimal: '.' | ',';
  /** Whether the user named the mark. Only then is 1,234 or 1.234 taken for a thousand and more. */
  readonly chosen: boolean;
}

/** For the formats that have no decimal mark of their own. */
export const POINT: NumberFormat = { decimal: '.', chosen: false };

const PLAIN = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
// Curly quotes, minus signs and dashes are escaped: with one in a pattern, V8 holds a job's bundle in two bytes a letter.
const GROUPED = {
  '.': /^[+-]?[1-9]\d{0,2}([,'\u2019 \u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?$/,
  ',': /^[+-]?[1-9]\d{0,2}([.'\u2019 \u00a0\u202f])\d{3}(\1\d{3})*(,\d+)?$/,
};
const AMBIGUOUS = /^[+\-\u2212]?[1-9]\d{0,2}[.,]\d{3}$/;
const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|nil|\\n|[-?.\u2013\u2014])$/i;

/** The finite number in a cell, or NaN. */
export function parseNumber(cell: string, format: NumberFormat): number {
  if (format.decimal === '.') {
    const value = Number(cell);
    // `Number` also takes blanks, 0x10 and Infinity, none of which has a fraction.
    if (value - Math.floor(value) > 0) return value;
  }
  let text = cell;
  if (format.decimal === ',' || !PLAIN.test(text)) {
    text = toPlain(cell.trim().replace('−', '-'), format);
    if (!PLAIN.test(text)) return NaN;
  }
  const value = Number(text);
  return Number.isFinite(value) ? value : NaN;
}

function toPlain(text: string, { decimal, chosen }: NumberFormat): string {
  const groupMark = GROUPED[decimal].exec(text)?.[1];
  const bare = groupMark && (chosen || !AMBIGUOUS.test(text)) ? text.replaceAll(groupMark, '') : text;
  if (decimal === '.') return bare;
  return bare.includes('.') ? '' : bare.replace(',', '.');
}

export function readsWith(decimal: '.' | ',', cell: string): boolean {
  return !Number.isNaN(parseNumber(cell, { decimal, chosen: true }));
}

/** Whether a cell is a number under either decimal mark. */
export function isNumber(cell: string): boolean {
  return readsWith('.', cell) || readsWith(',', cell);
}

export function isAmbiguous(cell: string): boolean {
  return AMBIGUOUS.test(cell.trim());
}

export function isMissing(cell: string): boolean {
  return MISSING.test(cell.trim());
}

export function isWord(cell: string): boolean {
  return !isMissing(cell) && !isNumber(cell);
}

/** 1 for true and 0 for false, as pandas, R and spreadsheets write them. */
export function truthOf(cell: string): number | undefined {
  const match = /^\s*(?:(true)|false)\s*$/i.exec(cell);
  return match ? Number(match[1] !== undefined) : undefined;
}

/** The finite number in a cell of any format, or NaN. */
export function numberOf(cell: unknown, format: NumberFormat): number {
  if (typeof cell === 'number') return Number.isFinite(cell) ? cell : NaN;
  if (typeof cell === 'string') return parseNumber(cell, format);
  return typeof cell === 'boolean' || typeof cell === 'bigint' ? Number(cell) : NaN;
}
