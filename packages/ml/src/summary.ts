export { plural } from './plural.js';

const DIGITS = 6;
const MAX_LINES = 50;

/** Digits before the point are all kept: the centres of a column of timestamps differ only in the last of them. */
export function rounded(value: number): string {
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(DIGITS)));
}

/** Right-aligned columns. Control characters in the user's names are shown, not sent to the terminal. */
export function formatColumns(table: readonly (readonly (string | number)[])[]): string {
  const texts = table.map((cells) => cells.map((cell) => (typeof cell === 'number' ? rounded(cell) : visible(cell))));
  const widths = texts[0]!.map((_, i) => texts.reduce((width, cells) => Math.max(width, cells[i]!.length), 0));
  return texts.map((cells) => cells.map((cell, i) => cell.padStart(widths[i]!)).join('  ')).join('\n');
}

/** A line for each feature, and a column for each row of coefficients. Of many features, those that weigh most. */
export function formatCoefficients(
  features: readonly string[],
  columns: readonly { title: string; coefficients: readonly number[]; intercept: number }[],
): string {
  const sizes = features.map((_, j) =>
    columns.reduce((size, { coefficients }) => Math.max(size, Math.abs(coefficients[j]!)), 0),
  );
  const order = [...features.keys()];
  if (order.length > MAX_LINES) order.sort((a, b) => sizes[b]! - sizes[a]!);
  const table = formatColumns([
    ['feature', ...columns.map(({ title }) => title)],
    ...order.slice(0, MAX_LINES).map((j) => [features[j]!, ...columns.map(({ coefficients }) => coefficients[j]!)]),
    ['(intercept)', ...columns.map(({ intercept }) => intercept)],
  ]);
  if (order.length <= MAX_LINES) return table;
  return `${table}\n\nThese are the ${MAX_LINES} largest of ${order.length} features; --json and --out give all.`;
}

export function visible(text: string): string {
  return text.replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
