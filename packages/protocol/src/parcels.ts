import { bytesOf } from '#api/values.js';
import type { TypedArray } from '#api/values.js';
import { kindOf, kindOfCode } from '#engine/array-kinds.js';
import type { ArrayKind } from '#engine/array-kinds.js';
import { unpackValue } from '#engine/codec.js';
import type { Parcel } from '#engine/codec.js';
import { chunkLength, needsLane } from '#engine/lane.js';
import type { Lane } from '#engine/lane.js';
import { malformed } from '#engine/value-tree.js';
import { BARE } from './frame.js';
import type { Frame } from './frame.js';

/** Nothing can be done with part of a head, so tiny chunks would only slow it. */
const MIN_HEAD_PIECE_BYTES = 64 * 1024;

export type Address = Pick<Frame, 'kind' | 'flags' | 'attempt' | 'round' | 'start' | 'end' | 'slice'>;

export function sizeOf({ head, lanes }: Parcel): number {
  return lanes.reduce((bytes, lane) => bytes + lane.byteLength, head.length);
}

/** Posts the head, then each chunk as its lane yields it. */
export function postParcel(parcel: Parcel, address: Address, chunkBytes: number, post: (frame: Frame) => void): void {
  const { kind, flags, attempt, round, start, end, slice } = address;
  const { head, lanes } = parcel;
  const piece = (lane: number, payload: Uint8Array): void =>
    post({ kind, flags, attempt, round, start, end, slice, lane, count: head.length, payload });
  const stride = Math.max(chunkBytes, MIN_HEAD_PIECE_BYTES);
  if (head.length <= stride) piece(0, head);
  else for (let at = 0; at < head.length; at += stride) piece(0, head.subarray(at, at + stride));
  lanes.forEach((lane, i) => lane.read((chunk) => piece(i + 1, bytesOf(chunk))));
}

/**
 * A value that is one small typed array needs no head: its bytes are a frame, which aliases it. Undefined for any other.
 */
export function bareFrame(value: unknown, address: Address, chunkBytes: number): Frame | undefined {
  const array = ArrayBuffer.isView(value) && kindOf(value);
  if (!array || needsLane(value as TypedArray, chunkBytes)) return undefined;
  const { kind, flags, attempt, round, start, end, slice } = address;
  return { kind, flags, attempt, round, start, end, slice, lane: BARE, count: array.code, payload: bytesOf(value) };
}

/** The array of a bare frame, where it lies. */
export function bareArray({ count, payload }: Frame): TypedArray {
  const kind = kindOfCode(count);
  if (!kind || payload.length % kind.elementBytes !== 0) throw malformed();
  return viewAs(kind, payload);
}

function viewAs(kind: ArrayKind, payload: Uint8Array): TypedArray {
  return kind.view(payload.byteOffset % kind.elementBytes ? new Uint8Array(payload) : payload);
}

/** Rebuilds one value from its frames. */
export class ParcelReader {
  private pieces: Uint8Array[] = [];
  private headBytes = 0;
  private readonly lanes: { lane: Lane; missing: number }[] = [];

  constructor(
    private readonly chunkBytes: number,
    /** Called when the head is in, with the number of lanes in the value. They fill afterwards. */
    private readonly onHead: (value: unknown, lanes: number) => void,
  ) {}

  read({ lane, count, payload }: Frame): void {
    if (lane === 0) this.readHead(payload, count);
    else this.readChunk(lane - 1, payload);
  }

  private readHead(piece: Uint8Array, length: number): void {
    this.pieces.push(piece);
    this.headBytes += piece.length;
    if (this.headBytes < length) return;
    const head = this.pieces.length === 1 ? piece : Buffer.concat(this.pieces);
    this.pieces = [];
    const value = unpackValue(head, (lane) => this.lanes.push({ lane, missing: lane.length }));
    this.onHead(value, this.lanes.length);
  }

  private readChunk(index: number, payload: Uint8Array): void {
    const filling = this.lanes[index];
    if (!filling) throw malformed();
    const { kind } = filling.lane;
    const length = Math.min(filling.missing, chunkLength(kind, this.chunkBytes));
    if (length === 0 || payload.length !== length * kind.elementBytes) throw malformed();
    filling.missing -= length;
    filling.lane.push(viewAs(kind, payload));
  }
}
