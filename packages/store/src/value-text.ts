import { inspect } from 'node:util';
import { isRecord, isTypedArray } from '#api/values.js';

const MAX_ITEMS = 50;

/** Any value that travels, for a person to read, in about `maxLength` characters. `cut` says whether any is left out. */
export function valueText(value: unknown, maxLength: number): { text: string; cut: boolean } {
  let [room, cut] = [maxLength, false];
  const omit = (text: string): object => ((cut = true), { [inspect.custom]: () => text });
  // `inspect` limits each list, but neither a record's fields nor the total, and could take minutes.
  const prune = (item: unknown): unknown => {
    if (room-- <= 0) return omit('…');
    const first = (inner: unknown, i: number): unknown => (i < MAX_ITEMS ? prune(inner) : ((cut = true), inner));
    if (isTypedArray(item)) {
      room -= Math.min(item.length, MAX_ITEMS);
      cut ||= item.length > MAX_ITEMS;
    }
    if (Array.isArray(item)) return item.map(first);
    if (item instanceof Set) return new Set([...item].map(first));
    if (item instanceof Map) return new Map([...item].map(([key, inner], i) => [key, first(inner, i)]));
    if (!isRecord(item)) return item;
    const keys = Object.keys(item);
    const fields = keys.slice(0, MAX_ITEMS).map((key) => [key, prune(item[key])]);
    if (keys.length > MAX_ITEMS) fields.push(['…', omit(`${keys.length - MAX_ITEMS} more fields`)]);
    return Object.fromEntries(fields);
  };
  const options = { depth: Infinity, maxArrayLength: MAX_ITEMS, maxStringLength: maxLength };
  const text = typeof value === 'string' && value ? value : inspect(prune(value), options);
  return text.length > maxLength ? { text: `${text.slice(0, maxLength)}…`, cut: true } : { text, cut };
}
