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

// Pages that are never touched take no memory. So there is scratch space for most models, whichever a run asks for.
const SCRATCH_BYTES = 64 * 1024 * 1024;
const ARRAY_BYTES = 128 * 1024 * 1024;
const MAX_SLAB_BYTES = 4 * 1024 * 1024 * 1024 - 65_536;
// A vector load may reach past the end of the last array.
const OVERRUN_BYTES = 16;

// A slab hangs on its buffer, because loaded data outlives this module: on a fleet, a later run may have another copy.
const SLAB = Symbol.for('imru.slab');
const slabOf = ({ buffer }: Float64Array) => (buffer as { [SLAB]?: Slab })[SLAB];

export function align(bytes: number): number {
  return Math.ceil(bytes / 64) * 64;
}

/** The slab that each arena is filling. */
const open = new Map<string, WeakRef<Slab>>();

function createArena(name: string): (length: number, scratchBytes?: number) => Float64Array {
  return (length, scratchBytes = 0) => {
    const bytes = align(length * 8 + OVERRUN_BYTES);
    let slab = open.get(name)?.deref();
    if (!slab || slab.scratchBytes < scratchBytes || slab.usedBytes + bytes > slab.memory.buffer.byteLength) {
      if (align(scratchBytes) + bytes > MAX_SLAB_BYTES) {
        throw new InputError(
          'a partition and its model need more than 4 GiB; raise --partitions, or use a smaller model',
        );
      }
      // The candidates of k-means grow fourfold, and outgrowing the scratch space costs a copy of the rows.
      const scratch = Math.min(Math.max(SCRATCH_BYTES, align(4 * scratchBytes)), MAX_SLAB_BYTES - bytes);
      const memory = createMemory(Math.min(scratch + Math.max(ARRAY_BYTES, bytes), MAX_SLAB_BYTES));
      slab = { memory, scratchBytes: scratch, usedBytes: scratch };
      Object.defineProperty(memory.buffer, SLAB, { value: slab });
      open.set(name, new WeakRef(slab));
    }
    const values = new Float64Array(slab.memory.buffer, slab.usedBytes, length);
    slab.usedBytes += bytes;
    return values;
  };
}

/** An array of zeros that kernels can read in place, in a memory with at least `scratchBytes` free at address 0. */
export const allocate = createArena('loaded');

/** The same, for what a run derives. It has slabs of its own, which data that outlives the run would keep alive. */
export const allocateForRun = createArena('derived');

let copies = new WeakMap<Float64Array, Float64Array>();

/** Between runs. If two runs shared a slab, or held data kept its copy, memory would stay that the fleet counts as free. */
export function closeSlabs(): void {
  open.clear();
  copies = new WeakMap();
}

/** Where kernels find `values`, which must never change. An array that lives elsewhere is copied, once. */
export function locate(values: Float64Array, scratchBytes: number): { memory: Memory; address: number } {
  let resident = copies.get(values) ?? values;
  if ((slabOf(resident)?.scratchBytes ?? -1) < scratchBytes) {
    resident = allocateForRun(values.length, scratchBytes);
    resident.set(values);
    copies.set(values, resident);
  }
  return { memory: slabOf(resident)!.memory, address: resident.byteOffset };
}
