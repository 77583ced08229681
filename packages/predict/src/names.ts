import { InputError } from '#api/errors.js';

/** The name of a vertex, a user or an item. A number stands for its text, so 7 and "7" are one name. */
export type Name = string | number | bigint;

export function toName(value: unknown, where: () => string): string {
  if (
    Number.isFinite(value) ||
    typeof value === 'bigint' ||
    (typeof value === 'string' && /^\P{Surrogate}+$/u.test(value))
  )
    return String(value);
  throw new InputError(`${where()} must be a name: a finite number, or text`);
}

/** Unlike `record[name]`, it finds nothing under `constructor` or `__proto__` unless the data had that name. */
export function lookUp<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
