import { InputError } from '#api';
import { list, quote } from '#cells';

export type JsonRow = Record<string, unknown>;

const BIG_INTEGER = /("(?:[^"\\]|\\.)*")|(?<![\d.eE+-])(-?\d{16,})(?![\d.eE])/g;

export function parseRow(text: string, where: () => string): JsonRow {
  const row = parseJson(text) ?? parseJson(withoutNonFinite(text.trim()));
  if (typeof row === 'object' && row !== null && !Array.isArray(row)) return row as JsonRow;
  const fix = Array.isArray(row) ? 'write each row as {"column": value, …}' : 'correct or delete it';
  throw new InputError(`${where()}: ${quote(text)} is not one JSON object; ${fix}`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function cellOf(row: JsonRow, key: string): unknown {
  return Object.hasOwn(row, key) ? row[key] : undefined;
}

/** The parser rounds an integer beyond 2⁵³, which would merge ids. This finds its digits again. */
export function exactCell(cell: unknown, text: string, key: string): unknown {
  if (typeof cell !== 'number' || Math.abs(cell) <= Number.MAX_SAFE_INTEGER) return cell;
  const quoted = withoutNonFinite(text).replace(
    BIG_INTEGER,
    (_, string?: string, digits?: string) => string ?? `"${digits}"`,
  );
  const digits = (JSON.parse(quoted.trim()) as JsonRow)[key];
  return typeof digits === 'string' ? BigInt(digits) : cell;
}

/** A file of one object may wrap its rows, or hold a column under each key, as pandas writes by default. */
export function refuseWrapper(path: string, row: JsonRow, isPretty: boolean): void {
  const values = Object.values(row);
  // On one line and with numbers of its own, it may well be a row.
  if (!isPretty && values.some((value) => typeof value === 'number')) return;
  const rowsIn = (key: string) => [row[key]].flat().filter((value) => value?.constructor === Object).length;
  const keys = Object.keys(row).filter((key) => Array.isArray(row[key]) && rowsIn(key) > 0);
  const [longest] = keys.toSorted((a, b) => rowsIn(b) - rowsIn(a));
  if (longest !== undefined) {
    const filter = /^[a-z_]\w*$/i.test(longest) ? `.${longest}` : `'.[${JSON.stringify(longest)}]'`;
    throw new InputError(
      `${path} is one object, with rows under ${list(keys.map(quote))}; save the rows alone, as \`jq ${filter}\` does`,
    );
  }
  if (values.length > 0 && values.every((value) => typeof value === 'object' && value !== null)) {
    throw new InputError(
      `${path} is one object, not a list of rows; write an object for each row, in pandas with orient="records"`,
    );
  }
}

/** Python writes NaN and Infinity, which JSON lacks. They are missing values. */
function withoutNonFinite(text: string): string {
  return text.replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, string?: string) => string ?? 'null');
}
