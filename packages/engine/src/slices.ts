// The lanes of a partial, dealt chunk by chunk into slices. Each slice is reduced apart, in the one fixed order, so
// that several hosts can share the work on one array.
import { unequalShapes } from '#api/elementwise.js';
import type { Operation } from '#api/elementwise.js';
import { operationOf } from '#api/reducers.js';
import type { Reducer } from '#api/reducers.js';
import { bytesOf, describeValue, isRecord, pathSegment, setField } from '#api/values.js';
import type { Fields, TypedArray } from '#api/values.js';
import { Lane, chunkLength } from './lane.js';

/** Enough to load 16 hosts' links evenly, and a hundred's to within a quarter. More would cost sockets. */
export const SLICES = 8;

/** A slice's share of one array: every `SLICES`th chunk, from the chunk numbered `first`. */
interface Share {
  /** The way to the array, from the top of the output. */
  keys: (string | number)[];
  operation: Operation;
  /** The length of the whole array. */
  length: number;
  first: number;
  lane: Lane;
}

/** By the arrays' paths. Every slice has a share of every array, if only an empty one, so each sees unequal shapes. */
export type Slice = Map<string, Share>;

/**
 * Uses up `partial`, and returns it with undefined in place of each lane. `onSlice` is called before any chunk is
 * dealt, so that slices that go to the same peer take turns on its link.
 */
export function slicePartial(
  reducer: Reducer,
  partial: unknown,
  chunkBytes: number,
  onSlice: (slice: Slice, index: number) => void,
): unknown {
  const slices = Array.from({ length: SLICES }, (): Slice => new Map());
  const deals: (() => void)[] = [];
  const rest = takeLanes(reducer, partial, [], (source, keys, operation) => {
    const path = pathOf(keys);
    const { kind, length, writable } = source;
    const stride = chunkLength(kind, chunkBytes);
    // An array's path decides the slice of its first chunk. Otherwise arrays of one chunk would all load the same link.
    const turn = hashOf(path);
    const lanes = slices.map((_, first) => {
      const lane = new Lane(kind, shareLength(length, first, stride), writable);
      slices[(turn + first) % SLICES]!.set(path, { keys, operation, length, first, lane });
      return lane;
    });
    let dealt = 0;
    deals.push(() => source.read((chunk) => lanes[dealt++ % SLICES]!.push(chunk)));
  });
  slices.forEach(onSlice);
  for (const deal of deals) deal();
  return rest;
}

/** Uses up both operands. */
export function combineSlices(left: Slice, right: Slice, chunkBytes: number): Slice {
  for (const [path, theirs] of right) {
    const ours = left.get(path);
    if (!ours) {
      left.set(path, theirs);
      continue;
    }
    if (ours.lane.kind !== theirs.lane.kind || ours.length !== theirs.length) {
      throw unequalShapes(ours.operation, path, describeShare(ours), describeShare(theirs));
    }
    ours.lane = Lane.zip(ours.operation, ours.lane, theirs.lane, path, placesOf(ours, chunkBytes));
  }
  return left;
}

/** Puts the total together again, from its slices and its rest, which may come in any order. */
export class SliceGatherer {
  private readonly arrays = new Map<string, { share: Share; whole: TypedArray }>();
  private rest: unknown;
  /** What has yet to come: one for each slice and for the rest, and one for each element of a slice that has begun. */
  private missing = SLICES + 1;

  constructor(
    private readonly chunkBytes: number,
    private readonly onTotal: (total: unknown) => void,
  ) {}

  addSlice(slice: Slice): void {
    for (const [path, share] of slice) {
      const { lane } = share;
      const whole = this.arrays.get(path)?.whole ?? lane.kind.allocate(share.length);
      this.arrays.set(path, { share, whole });
      const placeOf = placesOf(share, this.chunkBytes);
      let offset = 0;
      this.missing += lane.length;
      lane.read((chunk) => {
        bytesOf(whole).set(bytesOf(chunk), placeOf(offset) * lane.kind.elementBytes);
        offset += chunk.length;
        this.count(chunk.length);
      });
    }
    this.count(1);
  }

  addRest(rest: unknown): void {
    this.rest = rest;
    this.count(1);
  }

  private count(arrived: number): void {
    if ((this.missing -= arrived) > 0) return;
    const top: Fields = { output: this.rest };
    for (const [path, { share, whole }] of this.arrays) {
      let [holder, key] = [top, 'output'];
      for (const next of share.keys) [holder, key] = [holder[key] as Fields, String(next)];
      // Another partition has something else here, which stayed in the rest.
      if (holder[key] !== undefined) {
        throw unequalShapes(share.operation, path, describeValue(whole), describeValue(holder[key]));
      }
      setField(holder, key, whole);
    }
    this.onTotal(top.output);
  }
}

function takeLanes(
  reducer: Reducer,
  value: unknown,
  keys: Share['keys'],
  onLane: (lane: Lane, keys: Share['keys'], operation: Operation) => void,
): unknown {
  const isLeaf = typeof reducer === 'function';
  const operation = isLeaf ? operationOf(reducer) : undefined;
  if (operation === 'concat' || (isLeaf && !operation)) return value;
  if (operation && value instanceof Lane) {
    onLane(value, keys, operation);
    return undefined;
  }
  const take = (item: unknown, key: string | number): void => {
    if (typeof item !== 'object') return;
    setField(value as Fields, String(key), takeLanes(isLeaf ? reducer : reducer[key]!, item, [...keys, key], onLane));
  };
  if (Array.isArray(value)) value.forEach(take);
  else if (isRecord(value)) for (const key of Object.keys(value)) take(value[key], key);
  return value;
}

/** How many of an array's elements lie in the share that starts with chunk `first`. */
function shareLength(length: number, first: number, stride: number): number {
  const cycle = SLICES * stride;
  return Math.floor(length / cycle) * stride + Math.min(stride, Math.max(0, (length % cycle) - first * stride));
}

/** From where a chunk starts in a share, to where it starts in the whole array. */
function placesOf({ lane, first }: Share, chunkBytes: number): (offset: number) => number {
  return (offset) => offset * SLICES + first * chunkLength(lane.kind, chunkBytes);
}

function pathOf(keys: Share['keys']): string {
  return `output${keys.map(pathSegment).join('')}`;
}

/** Paths that differ only in a last digit or letter get different slices. */
function hashOf(path: string): number {
  return Buffer.from(path).reduce((hash, byte) => (3 * hash + byte) % SLICES, 0);
}

function describeShare({ lane, length }: Share): string {
  return describeValue(lane.kind.allocate(length));
}
