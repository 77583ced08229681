// A partition's cells lie in a WebAssembly memory of their own. Behind them is room for the work of one run.
import { InputError } from '#api';
import { align } from '../arena.js';
import { createMemory } from '../webassembly.js';
import type { Memory } from '../webassembly.js';
import { BIN_SUMS, FEATURE_BINS, MAX_NODES, histogramsPerRound, kernelOf } from './kernel.js';
import type { Kernel } from './kernel.js';

/** Rows are routed and summed in chunks that stay in the processor's last cache from the one step to the other. */
export const CHUNK_ROWS = 32_768;
export const BINNING_VALUES = 32_768;

const MAX_BYTES = 4 * 1024 * 1024 * 1024 - 65_536;
const STAGE_BYTES = 1024 * 48;
// Kernels read and write whole vectors, past the end of an array.
const OVERRUN_BYTES = 64;

export interface Shape {
  /** A multiple of four. */
  readonly rows: number;
  readonly features: number;
  readonly bins: number;
  readonly outputs: number;
  /** Present exactly for sparse rows. */
  readonly entries?: number;
}

type Take = <Items>(
  Kind: { new (buffer: ArrayBuffer, offset: number, length: number): Items; BYTES_PER_ELEMENT: number },
  length: number,
) => Items;

/** Pages that are never touched take no memory, so each array is as long as it may ever need to be. */
function layOut({ rows, features, bins, outputs, entries }: Shape, take: Take) {
  const dense = entries === undefined;
  const stored = {
    cells: take(Uint8Array, dense ? rows * features : 0),
    offsets: take(Uint32Array, dense ? 0 : rows + 1),
    entries: take(Uint32Array, entries ?? 0),
  };
  return {
    stored,
    edges: take(Float64Array, dense ? features * FEATURE_BINS : 0),
    batch: take(Float64Array, dense ? Math.max(features, BINNING_VALUES) : 0),
    starts: take(Uint32Array, features + 1),
    zeros: take(Uint8Array, features),
    weights: take(Float32Array, rows),
    classes: take(Uint16Array, rows),
    rootMarks: take(Uint8Array, rows),
    scores: take(Float32Array, rows * outputs),
    pairs: take(Int32Array, 2 * rows * outputs),
    places: take(Uint16Array, rows * outputs),
    shares: take(Float32Array, 4 * outputs),
    marks: take(Uint8Array, CHUNK_ROWS),
    list: take(Uint32Array, CHUNK_ROWS),
    stage: take(Uint8Array, STAGE_BYTES),
    moves: take(Uint32Array, 8 * MAX_NODES),
    sides: take(Uint8Array, (FEATURE_BINS * (MAX_NODES + 1)) / 2),
    values: take(Float32Array, MAX_NODES),
    covers: take(Float64Array, MAX_NODES),
    bins: take(Uint8Array, 16 * bins * histogramsPerRound(bins)),
    total: take(Uint8Array, 16),
    sums: take(Float64Array, BIN_SUMS * bins * histogramsPerRound(bins)),
  };
}

export type Room = ReturnType<typeof layOut> & { readonly kernel: Kernel; readonly shape: Shape; release(): void };

/** A byte for each cell, row after row. Sparse rows have instead, for each entry, its position in a histogram. */
export type Stored = Room['stored'];

// Runs on one fleet share the cells but not this module, so what they all must know hangs on the buffer.
const HOME = Symbol.for('imru.gbt.home');
type Housed = ArrayBufferLike & { [HOME]?: { memory: Memory; taken: boolean } };

function walk(shape: Shape, buffer?: ArrayBuffer): { arrays: ReturnType<typeof layOut>; bytes: number } {
  let bytes = 0;
  const arrays = layOut(shape, (Kind, length) => {
    const offset = bytes;
    bytes += align(length * Kind.BYTES_PER_ELEMENT + OVERRUN_BYTES);
    return buffer ? new Kind(buffer, offset, length) : (undefined as never);
  });
  return { arrays, bytes };
}

function enter(buffer: Housed, shape: Shape): Room {
  const home = buffer[HOME]!;
  home.taken = true;
  const release = () => void (home.taken = false);
  return { ...walk(shape, home.memory.buffer).arrays, kernel: kernelOf(home.memory), shape, release };
}

export function createRoom(shape: Shape): Room {
  const { bytes } = walk(shape);
  if (bytes > MAX_BYTES) throw new InputError('a partition and its scores need more than 4 GiB; raise --partitions');
  const memory = createMemory(bytes);
  return enter(Object.defineProperty(memory.buffer, HOME, { value: { memory, taken: false } }), shape);
}

/** The room behind the cells, with whatever its last user left. If that one is still at work, a new one with a copy. */
export function takeRoom(stored: Stored, shape: Shape): Room {
  const buffer: Housed = stored.cells.buffer;
  if (buffer[HOME]?.taken === false) return enter(buffer, shape);
  const room = createRoom(shape);
  for (const name of ['cells', 'offsets', 'entries'] as const) room.stored[name].set(stored[name]);
  return room;
}
