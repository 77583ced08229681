import { formatTable, visible } from '#text';

const DIGITS = 6;
const MAX_LINES = 50;

/** Digits before the point are all kept: the centres of a column of timestamps differ only in the last of them. */
export function rounded(value: number): string {
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(DIGITS)));
}

/** A table of names and numbers. */
export function formatColumns(table: readonly (readonly (string | number)[])[]): string {
  const texts = table.map((cells) => cells.map((cell) => (typeof cell === 'number' ? rounded(cell) : visible(cell))));
  return formatTable(texts, 'right');
}

export interface Coefficients {
  title: string;
  coefficients: readonly number[];
  intercept: number;
}

/** The positions of the `count` largest values, from the largest down. */
export function largest(values: readonly number[], count: number): number[] {
  const least = Float64Array.from(values).sort().at(-count) ?? -Infinity;
  return [...values.keys()]
    .filter((i) => values[i]! >= least)
    .sort((a, b) => values[b]! - values[a]!)
    .slice(0, count);
}

/** The size of each feature's largest coefficient. */
export function weightsOf(features: readonly string[], columns: readonly Coefficients[]): number[] {
  return features.map((_, j) =>
    columns.reduce((size, { coefficients }) => Math.max(size, Math.abs(coefficients[j]!)), 0),
  );
}

/** A line for each feature, and a column for each row of coefficients. Of many features, those that weigh most. */
export function formatCoefficients(features: readonly string[], columns: readonly Coefficients[]): string {
  const order = features.length > MAX_LINES ? largest(weightsOf(features, columns), MAX_LINES) : [...features.keys()];
  const table = formatColumns([
    ['feature', ...columns.map(({ title }) => title)],
    ...order.map((j) => [features[j]!, ...columns.map(({ coefficients }) => coefficients[j]!)]),
    ['(intercept)', ...columns.map(({ intercept }) => intercept)],
  ]);
  if (features.length <= MAX_LINES) return table;
  return `${table}\n\nThese are the ${MAX_LINES} largest of ${features.length} features; --json and --out give all.`;
}
