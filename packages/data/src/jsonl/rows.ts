import { InputError } from '#api';
import { quote } from '../messages.js';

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
export function refuseWrapper(path: string, row: JsonRow): void {
  const values = Object.values(row);
  const holdsRows = (value: unknown) => Array.isArray(value) && typeof value[0] === 'object' && value[0] !== null;
  const [key] = Object.keys(row).filter((name) => holdsRows(row[name]) && !Array.isArray((row[name] as unknown[])[0]));
  if (key !== undefined) {
    const filter = /^[a-z_]\w*$/i.test(key) ? `.${key}` : '.["KEY"]';
    throw new InputError(
      `${path} is one object, with rows under ${quote(key)}; save those alone, as \`jq ${filter}\` does`,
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
