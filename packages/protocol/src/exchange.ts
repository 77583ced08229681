import { defined } from '#api/assert.js';
import { operationOf } from '#api/reducers.js';
import type { Reducer } from '#api/reducers.js';
import { packValue } from '#engine/codec.js';
import { copyArray } from '#engine/copy.js';
import { Fold, keyOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { combinePartials, gatherPartial } from '#engine/partial.js';
import { SLICES } from '#engine/slices.js';
import type { Slice } from '#engine/slices.js';
import { isLeaf } from '#engine/value-tree.js';
import { BARE, FrameKind, RoundFlag } from './frame.js';
import type { Frame, ReceivedFrame } from './frame.js';
import type { EvaluatorId } from './ids.js';
import type { Links } from './links.js';
import { ParcelReader, bareArray, bareFrame, postParcel, sizeOf } from './parcels.js';
import { arrivalOf, newRound } from './round.js';
import type { Arrival } from './round.js';
import type { Route, Routes } from './routes.js';
import type { Slicing } from './slice-routes.js';
import { SlicedReduce } from './sliced-reduce.js';

/** With fewer chunks than this, a deeper tree loses more to its hops than pipelining wins back. */
const LARGE_CHUNKS = 4;
/** From this size, whatever its chunks, a value would pile up on an evaluator that took it from many others. */
const LARGE_BYTES = 4 * 1024 * 1024;
const CLEAR = { kind: FrameKind.clear, flags: 0, start: 0, end: 0, slice: 0, lane: 0, count: 0 };

export interface ExchangeOptions {
  attempt: number;
  partitions: number;
  chunkBytes: number;
  routes: Routes;
  reducer: Reducer;
  params: unknown;
  links: Links;
  /** Called when a mapper evaluator has posted the last of a round's partials. */
  onSent?: () => void;
}

/**
 * One evaluator's side of an attempt's broadcasts and reductions. It does no I/O. Only one round is ever under way,
 * since the next broadcast follows the last chunk of the total.
 */
export class Exchange {
  private round = newRound(0);
  private totalBytes?: number;
  /** Empty between rounds. */
  private readonly fold: Fold<unknown>;
  /** The route of the latest reduction, and where each range that leaves this evaluator goes on it, by its key. */
  private route?: Route;
  private targets = new Map<number, EvaluatorId>();
  /** A built-in reducer may read operands where they arrived. A job's own could keep one, so it gets copies. */
  private readonly isBuiltIn: boolean;

  constructor(
    private readonly options: ExchangeOptions,
    private readonly onArrival: (arrival: Arrival) => void,
  ) {
    const { partitions, reducer } = options;
    this.isBuiltIn = operationOf(reducer) !== undefined;
    this.fold = new Fold(
      partitions,
      (left, right) => combinePartials(reducer, left, right, this.round.context!),
      this.take.bind(this),
    );
  }

  /** Starts a round, on the update evaluator. `input` must stay unchanged until the total has arrived. */
  broadcast(round: number, input: unknown, snapshot: boolean, lap = false): void {
    const { attempt, chunkBytes } = this.options;
    const address = { kind: FrameKind.input, flags: 0, attempt, round, start: 0, end: 0, slice: 0 };
    const bare = bareFrame(input, address, chunkBytes);
    const parcel = bare ? undefined : packValue(input, 'input', chunkBytes);
    const inputBytes = parcel ? sizeOf(parcel) : 0;
    const large = Math.min(LARGE_CHUNKS * chunkBytes, LARGE_BYTES);
    const flags =
      (inputBytes >= large ? RoundFlag.largeInput : 0) |
      ((this.totalBytes ?? inputBytes) >= large ? RoundFlag.largeTotal : 0) |
      (snapshot ? RoundFlag.snapshot : 0) |
      (lap ? RoundFlag.lap : 0);
    (bare ?? address).flags = flags;
    if (parcel) postParcel(parcel, address, chunkBytes, (frame) => this.forward(frame));
    else this.forward(bare!);
    this.round = newRound(round);
    this.beginFold(input, flags);
  }

  /** Only between two rounds. */
  reroute(routes: Routes): void {
    this.options.routes = routes;
  }

  /** Adds a mapper's output, lifted, to the round that last arrived. */
  contribute(partition: number, partial: unknown): void {
    this.fold.add([partition, partition + 1], partial);
  }

  receive(frame: ReceivedFrame): void {
    if (!this.options.links.accept(frame) || frame.round < this.round.number) return;
    if (frame.round > this.round.number) this.round = newRound(frame.round);
    if (frame.kind === FrameKind.input) {
      this.forward(frame);
      if (frame.lane === BARE) this.onInput(copyArray(bareArray(frame)), frame.flags);
      else (this.round.input ??= this.readInput(frame.flags)).read(frame);
    } else if (this.round.context) this.readPartial(frame);
    else (this.round.early ??= []).push(frame);
  }

  private forward(frame: Frame): void {
    const { routes, links } = this.options;
    const { children } = frame.flags & RoundFlag.largeInput ? routes.large : routes.small;
    for (let i = 0; i < children.length; i++) links.send(children[i]!, frame);
  }

  private readInput(flags: number): ParcelReader {
    const onWhole = (value: unknown): void => this.onInput(value, flags);
    return new ParcelReader(this.options.chunkBytes, (head, lanes) =>
      lanes > 0 ? gatherPartial(head, onWhole) : onWhole(head),
    );
  }

  private onInput(value: unknown, flags: number): void {
    const { links } = this.options;
    const arrival = arrivalOf(this.round.number, value, flags);
    this.beginFold(value, flags);
    // A map blocks this thread, so the children's frames go out first.
    if (links.unsent === 0) this.onArrival(arrival);
    else links.whenDrained(() => this.onArrival(arrival));
  }

  private beginFold(input: unknown, flags: number): void {
    const { round } = this;
    const { routes, params } = this.options;
    const route = flags & RoundFlag.largeTotal ? routes.large : routes.small;
    if (route !== this.route) this.targets = new Map(route.sends.map(([range, to]) => [keyOf(range), to]));
    this.route = route;
    round.flags = flags;
    round.context = { params, input };
    round.sliced = route.slicing && this.beginSlices(route.slicing, flags);
    round.unsent = route.sends.length + (round.sliced?.sends ?? 0);
    if (round.early) for (const frame of round.early.splice(0)) this.readPartial(frame);
  }

  private beginSlices(slicing: Slicing, flags: number): SlicedReduce {
    const { attempt, links } = this.options;
    const isInputChained = (flags & RoundFlag.largeInput) !== 0;
    const clear = { ...CLEAR, attempt, round: this.round.number, payload: new Uint8Array(0) };
    if (isInputChained) for (const peer of slicing.clears) links.send(peer, clear);
    const onTotal = (total: unknown): void => this.gatherTotal(total);
    return new SlicedReduce(
      slicing,
      isInputChained && slicing.waits,
      this.options,
      this.sendPartial.bind(this),
      onTotal,
    );
  }

  /** Takes a finished node out of the fold, if it is to be cut, to leave this evaluator, or to be the total. */
  private take(range: Range, partial: unknown): boolean {
    const { sliced, unsent } = this.round;
    const target = unsent > 0 ? this.targets.get(keyOf(range)) : undefined;
    if (sliced?.cuts(range)) sliced.cut(range, partial, (rest) => this.fold.add(range, rest));
    else if (target !== undefined) this.sendPartial(target, range, partial, 0);
    else if (range[1] - range[0] < this.options.partitions) return false;
    else if (sliced) sliced.addRest(partial);
    else this.gatherTotal(partial);
    return true;
  }

  private sendPartial(target: EvaluatorId, range: Range, partial: unknown, slice: number): void {
    const { attempt, chunkBytes, links } = this.options;
    const round = this.round.number;
    const address = { kind: FrameKind.partial, flags: 0, attempt, round, start: range[0], end: range[1], slice };
    const bare = bareFrame(partial, address, chunkBytes);
    if (bare) {
      links.send(target, bare);
      return this.onPosted();
    }
    const parcel = packValue(partial, 'output');
    let left = sizeOf(parcel);
    postParcel(parcel, address, chunkBytes, (frame) => {
      links.send(target, frame);
      if ((left -= frame.payload.length) === 0) this.onPosted();
    });
  }

  private onPosted(): void {
    if (--this.round.unsent > 0) return;
    this.endRound();
    this.options.onSent?.();
  }

  /** Drops the round's record. If V8 has moved it to the old generation, it would keep the round's buffers alive. */
  private endRound(): void {
    this.round = newRound(this.round.number);
  }

  private readPartial(frame: Frame): void {
    const { sliced } = this.round;
    if (frame.kind === FrameKind.clear) return defined(sliced, 'a sliced round').clear();
    const { slice } = frame;
    const range: Range = [frame.start, frame.end];
    if (frame.lane === BARE) {
      const array = bareArray(frame);
      return this.fold.add(range, this.isBuiltIn ? array : copyArray(array));
    }
    const partials = (this.round.partials ??= new Map<number, ParcelReader>());
    const key = keyOf(range) * (SLICES + 1) + slice;
    let reader = partials.get(key);
    if (!reader) {
      reader = new ParcelReader(this.options.chunkBytes, (partial) =>
        slice === 0
          ? this.fold.add(range, partial)
          : defined(sliced, 'a sliced round').add(slice, range, partial as Slice),
      );
      partials.set(key, reader);
    }
    reader.read(frame);
  }

  private gatherTotal(partial: unknown): void {
    if (!isLeaf(partial) || typeof partial !== 'object')
      return gatherPartial(partial, (value, bytes) => this.onTotal(value, bytes));
    // If only one partition gave an array, it was never combined, and is still a view of the frame that brought it.
    const isOwn = partial.byteLength === partial.buffer.byteLength;
    this.onTotal(isOwn ? partial : copyArray(partial), partial.byteLength);
  }

  private onTotal(total: unknown, bytes: number): void {
    const { number, flags } = this.round;
    this.totalBytes = bytes;
    this.endRound();
    this.onArrival(arrivalOf(number, total, flags));
  }
}
