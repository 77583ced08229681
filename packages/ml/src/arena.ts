import { InputError } from '#api';
import { createMemory } from './webassembly.js';
import type { Memory } from './webassembly.js';

/**
 * A WebAssembly memory that partitions share, since each memory reserves gigabytes of address space. It starts with
 * scratch space, in which nothing lasts beyond one synchronous call. It is freed with the last array in it.
 */
interface Slab {
  readonly memory: Memory;
  readonly scratchBytes: number;
  usedBytes: number;
}

// Pages that are never touched take no memory.
const SLAB_BYTES = 128 * 1024 * 1024;
const MAX_SLAB_BYTES = 4 * 1024 * 1024 * 1024 - 65_536;
// A vector load may reach past the end of the last array.
const OVERRUN_BYTES = 16;

const slabs = new WeakMap<ArrayBufferLike, Slab>();
let newest: WeakRef<Slab> | undefined;

export function align(bytes: number): number {
  return Math.ceil(bytes / 64) * 64;
}

/** An array that kernels can read in place, in a memory with at least `scratchBytes` free at address 0. */
export function allocate(length: number, scratchBytes: number): Float64Array {
  const bytes = align(length * 8 + OVERRUN_BYTES);
  let slab = newest?.deref();
  if (!slab || slab.scratchBytes < scratchBytes || slab.usedBytes + bytes > slab.memory.buffer.byteLength) {
    const scratch = align(scratchBytes);
    if (scratch + bytes > MAX_SLAB_BYTES) {
      throw new InputError(
        'a partition and its model need more than 4 GiB; raise --partitions, or use a smaller model',
      );
    }
    slab = { memory: createMemory(Math.max(SLAB_BYTES, scratch + bytes)), scratchBytes: scratch, usedBytes: scratch };
    slabs.set(slab.memory.buffer, slab);
    newest = new WeakRef(slab);
  }
  const values = new Float64Array(slab.memory.buffer, slab.usedBytes, length);
  slab.usedBytes += bytes;
  return values;
}

const copies = new WeakMap<Float64Array, Float64Array>();

/** Where kernels find `values`, which must never change. An array that lives elsewhere is copied, once. */
export function locate(values: Float64Array, scratchBytes: number): { memory: Memory; address: number } {
  let resident = copies.get(values) ?? values;
  if ((slabs.get(resident.buffer)?.scratchBytes ?? -1) < scratchBytes) {
    resident = allocate(values.length, scratchBytes);
    resident.set(values);
    copies.set(values, resident);
  }
  return { memory: slabs.get(resident.buffer)!.memory, address: resident.byteOffset };
}
