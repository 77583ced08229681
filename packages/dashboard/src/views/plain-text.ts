import { stripVTControlCharacters } from 'node:util';

/** A copy of a JSON value without the codes for a terminal in its texts, which a page would show as boxes. */
export function withoutColors<T>(value: T): T {
  const strip = (_: string, item: unknown) => (typeof item === 'string' ? stripVTControlCharacters(item) : item);
  return JSON.parse(JSON.stringify(value, strip)) as T;
}
