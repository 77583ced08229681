import { isGeneratorObject, isProxy } from 'node:util/types';
import { bytesOf } from '#api/values.js';
import type { TypedArray } from '#api/values.js';
import { kindOf } from './array-kinds.js';
import { copyArray, copyValue } from './copy.js';

/** A smaller array is copied in less time than it takes to tell whether it must be. */
const LARGE_BYTES = 1024 * 1024;
/** An update function that holds more than this many things is taken to hold everything. */
const MAX_SEARCHED = 10_000;

/**
 * Copies each round's state, so that nothing else refers to it, just as if it had been read from a checkpoint. A large
 * array from the previous state needs no copy, even if it was changed in place, unless the update function has kept it.
 */
export class StateKeeper {
  /** The large arrays of the latest state. */
  private own: ReadonlySet<TypedArray> = new Set();

  constructor(
    private readonly updater: object,
    /** The update function may have it in a field. It is full of closures, but keeps nothing that is logged. */
    private readonly logger: object,
  ) {}

  keep(state: unknown): unknown {
    if (typeof state !== 'object') return copyValue(state, 'state');
    const free = new Set(this.own);
    const own = (this.own = new Set());
    let held: ((buffer: ArrayBufferLike) => boolean) | undefined;
    return copyValue(state, 'state', (array) => {
      if (array.byteLength < LARGE_BYTES) return copyArray(array);
      const stays = free.delete(array) && !(held ??= buffersHeldBy(this.updater, this.logger))(array.buffer);
      // A new view, since the job may have put fields on the old one.
      const kept = stays ? kindOf(array)!.view(bytesOf(array)) : copyArray(array);
      own.add(kept);
      return kept;
    });
  }
}

/** Gives a test of whether `root` may reach a buffer. Whatever cannot be searched is taken to hold every buffer. */
function buffersHeldBy(root: object, skipped: object): (buffer: ArrayBufferLike) => boolean {
  const reached = new Set<object>([root]);
  let searched = 0;
  for (const object of reached) {
    if (object === skipped) continue;
    if (isOpaque(object)) return () => true;
    for (const item of itemsOf(object)) {
      if (++searched > MAX_SEARCHED) return () => true;
      if (typeof item === 'function' || (typeof item === 'object' && item !== null)) reached.add(item);
    }
  }
  return (buffer) => reached.has(buffer);
}

/** It calls none of the job's getters. */
function* itemsOf(object: object): Generator {
  if (ArrayBuffer.isView(object)) return yield object.buffer;
  if (Array.isArray(object) || object instanceof Map || object instanceof Set) return yield* object;
  for (const key of Reflect.ownKeys(object)) yield Object.getOwnPropertyDescriptor(object, key)?.value;
}

/** Whether it may refer to values that are neither its fields nor its items, as a closure or a promise does. */
function isOpaque(object: object): boolean {
  if (typeof object === 'function' || isProxy(object) || isGeneratorObject(object)) return true;
  return [Promise, WeakMap, WeakRef].some((type) => object instanceof type) || hasPrivateFields(object);
}

/** No reflection shows them, so only the source of its classes can tell. */
function hasPrivateFields(object: object): boolean {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (prototype === null || prototype === Object.prototype) return false;
  return /\.#[\w$]/.test(String(prototype.constructor)) || hasPrivateFields(prototype);
}
