import { isRecord, isTypedArray } from '#api/values.js';

function replace(this: unknown, key: string, converted: unknown): unknown {
  // A Buffer has been through its own toJSON by now.
  const value = (this as Record<string, unknown>)[key];
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (isTypedArray(value) || value instanceof Set || value instanceof Map)
    return Array.from(value as Iterable<unknown>);
  return converted;
}

/** JSON for any value that travels: typed arrays and Sets as arrays, a Map as its entries, bigint and NaN as strings. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, replace, indent);
}

/** Undefined for text that is not a JSON object. */
export function parseRecord<T>(text: string): T | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? (value as T) : undefined;
  } catch {
    return undefined;
  }
}
