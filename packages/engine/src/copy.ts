import { setField } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';
import { kindOf } from './array-kinds.js';
import { Gauge, MAX_DEPTH, Refusal } from './value-size.js';
import { fromTree, hasSymbolKey, isLeaf, toTree } from './value-tree.js';

type TakeArray = (array: TypedArray) => TypedArray;

export function copyArray(array: TypedArray): TypedArray {
  const copy = kindOf(array)!.allocate(array.length);
  // Between arrays of one kind, this moves the bytes as they are.
  (copy as Float64Array).set(array as Float64Array);
  return copy;
}

/**
 * The value as it would arrive on another evaluator: checked, and sharing nothing with the original or itself, but for
 * the typed arrays that `takeArray` does not copy.
 */
export function copyValue<T>(value: T, name: string, takeArray: TakeArray = copyArray): T {
  if (isLeaf(value)) return (typeof value === 'object' ? takeArray(value as TypedArray) : value) as T;
  try {
    return new Copier(new Gauge(value), takeArray).copy(value, 0) as T;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The tree's writer has the last word on what travels, and says what is wrong and where.
    const { tree, arrays } = toTree(value, name);
    return fromTree(tree, (arrays as TypedArray[]).map(takeArray)) as T;
  }
}

/** Gives what a trip through a tree would, without the tree, which for small objects takes more than they do. */
class Copier {
  constructor(
    private readonly gauge: Gauge,
    private readonly takeArray: TakeArray,
  ) {}

  copy(value: unknown, depth: number): unknown {
    if (typeof value === 'object') return value && this.copyObject(value, depth + 1);
    if (typeof value === 'string') this.gauge.count(value.length);
    else if (typeof value === 'function' || typeof value === 'symbol') throw new Refusal();
    return value;
  }

  private copyObject(value: object, depth: number): unknown {
    const { gauge } = this;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (depth > MAX_DEPTH) throw new Refusal();
    if (prototype === Object.prototype || prototype === null) {
      return this.copyRecord(value as Fields, prototype ? {} : (Object.create(null) as Fields), depth);
    }
    if (prototype === Array.prototype) return this.copyItems(value as unknown[], depth);
    if (prototype === Set.prototype) return new Set(this.copyItems([...(value as Set<unknown>)], depth));
    if (prototype === Date.prototype) return new Date((value as Date).getTime());
    if (prototype === Map.prototype) {
      const copy = new Map<unknown, unknown>();
      gauge.reserveContainer(2 * (value as Map<unknown, unknown>).size);
      (value as Map<unknown, unknown>).forEach((item, key) => copy.set(this.copy(key, depth), this.copy(item, depth)));
      return copy;
    }
    if (!kindOf(value)) throw new Refusal();
    gauge.reserve((value as TypedArray).byteLength);
    return this.takeArray(value as TypedArray);
  }

  private copyRecord(record: Fields, copy: Fields, depth: number): Fields {
    if (hasSymbolKey(record)) throw new Refusal();
    const keys = Object.keys(record);
    this.gauge.reserveContainer(2 * keys.length);
    for (const key of keys) {
      this.gauge.count(key.length);
      setField(copy, key, this.copy(record[key], depth));
    }
    return copy;
  }

  private copyItems(items: unknown[], depth: number): unknown[] {
    this.gauge.reserveContainer(items.length);
    // A slice has the exact size, where pushing would leave room for 16 more.
    const copy = Array.prototype.slice.call(items) as unknown[];
    for (let i = 0; i < copy.length; i++) if (typeof copy[i] !== 'number') copy[i] = this.copy(copy[i], depth);
    return copy;
  }
}
