/**
 * A result that waits in the state, which is copied in every round: that is quick for typed arrays. Equal results give
 * equal bytes, as `imru check` demands. Those of `v8.serialize` show how V8 happened to hold each number.
 */
export interface Stowed {
  /** JSON, with `NUMBER` and `UNDEFINED` in place of such values. */
  shape: Uint8Array;
  /** Apart, since JSON has no -0. */
  numbers: Float64Array;
}

const NUMBER = 0;
const UNDEFINED = 1;

/** For lists and records of JSON's values and `undefined`. */
export function stow(result: unknown): Stowed {
  const numbers: number[] = [];
  const shape = JSON.stringify(result, (_, value: unknown) => {
    if (typeof value !== 'number') return value === undefined ? UNDEFINED : value;
    numbers.push(value);
    return NUMBER;
  });
  return { shape: new TextEncoder().encode(shape), numbers: Float64Array.from(numbers) };
}

export function unstow({ shape, numbers }: Stowed): unknown {
  let next = 0;
  const fill = (value: unknown): unknown => {
    if (typeof value === 'number') return value === NUMBER ? numbers[next++] : undefined;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(fill);
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, fill(field)]));
  };
  return fill(JSON.parse(new TextDecoder().decode(shape)));
}
