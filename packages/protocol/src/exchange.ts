import { defined } from '#api/assert.js';
import type { Reducer } from '#api/reducers.js';
import { packValue } from '#engine/codec.js';
import { Fold, keyOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { combinePartials, gatherPartial } from '#engine/partial.js';
import { SLICES } from '#engine/slices.js';
import type { Slice } from '#engine/slices.js';
import { FrameKind, RoundFlag } from './frame.js';
import type { Frame, ReceivedFrame } from './frame.js';
import type { Links } from './links.js';
import type { EvaluatorId } from './messages.js';
import { ParcelReader, postParcel, sizeOf } from './parcels.js';
import type { Route, Routes } from './routes.js';
import type { Slicing } from './slice-routes.js';
import { SlicedReduce } from './sliced-reduce.js';

/** With fewer chunks than this, a deeper tree loses more to its hops than pipelining wins back. */
const LARGE_CHUNKS = 4;
/** From this size, whatever its chunks, a value would pile up on an evaluator that took it from many others. */
const LARGE_BYTES = 4 * 1024 * 1024;
const CLEAR = {
  kind: FrameKind.clear,
  flags: 0,
  start: 0,
  end: 0,
  slice: 0,
  lane: 0,
  count: 0,
  payload: new Uint8Array(0),
};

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

export interface Arrival {
  round: number;
  /** The round's input on a mapper evaluator, and its total on the update evaluator. */
  value: unknown;
  /** Whether mappers are to take a snapshot after this round. */
  snapshot: boolean;
  /** Whether they are to report their times after it. */
  lap: boolean;
}

function arrivalOf(round: number, value: unknown, flags: number): Arrival {
  return { round, value, snapshot: (flags & RoundFlag.snapshot) !== 0, lap: (flags & RoundFlag.lap) !== 0 };
}

class Round {
  input?: ParcelReader;
  fold?: Fold<unknown>;
  sliced?: SlicedReduce;
  /** Partials that came before the input, which a reducer may need. */
  readonly early: Frame[] = [];
  readonly partials = new Map<number, ParcelReader>();
  /** The partials that are still to be posted in whole. */
  unsent = 0;

  constructor(readonly number: number) {}
}

/**
 * One evaluator's side of an attempt's broadcasts and reductions. It does no I/O. Only one round is ever under way,
 * since the next broadcast follows the last chunk of the total.
 */
export class Exchange {
  private round = new Round(0);
  private totalBytes?: number;
  private readonly targets = new Map<Route, Map<number, EvaluatorId>>();

  constructor(
    private readonly options: ExchangeOptions,
    private readonly onArrival: (arrival: Arrival) => void,
  ) {}

  /** Starts a round, on the update evaluator. `input` must stay unchanged until the total has arrived. */
  broadcast(round: number, input: unknown, snapshot: boolean, lap = false): void {
    const { attempt, chunkBytes } = this.options;
    const parcel = packValue(input, 'input', chunkBytes);
    const inputBytes = sizeOf(parcel);
    const large = Math.min(LARGE_CHUNKS * chunkBytes, LARGE_BYTES);
    const flags =
      (inputBytes >= large ? RoundFlag.largeInput : 0) |
      ((this.totalBytes ?? inputBytes) >= large ? RoundFlag.largeTotal : 0) |
      (snapshot ? RoundFlag.snapshot : 0) |
      (lap ? RoundFlag.lap : 0);
    const address = { kind: FrameKind.input, flags, attempt, round, start: 0, end: 0, slice: 0 };
    postParcel(parcel, address, chunkBytes, (frame) => this.forward(frame));
    this.round = new Round(round);
    this.beginFold(input, flags);
  }

  /** Only between two rounds. */
  reroute(routes: Routes): void {
    this.options.routes = routes;
    this.targets.clear();
  }

  /** Adds a mapper's output, lifted, to the round that last arrived. */
  contribute(partition: number, partial: unknown): void {
    this.round.fold!.add([partition, partition + 1], partial);
  }

  receive(frame: ReceivedFrame): void {
    if (!this.options.links.accept(frame) || frame.round < this.round.number) return;
    if (frame.round > this.round.number) this.round = new Round(frame.round);
    if (frame.kind === FrameKind.input) {
      this.forward(frame);
      (this.round.input ??= this.readInput(frame.flags)).read(frame);
    } else if (this.round.fold) this.readPartial(frame);
    else this.round.early.push(frame);
  }

  private route(flags: number, large: number): Route {
    return flags & large ? this.options.routes.large : this.options.routes.small;
  }

  /** Where each range that leaves this evaluator goes, by its key. */
  private targetsOf(route: Route): Map<number, EvaluatorId> {
    if (!this.targets.has(route))
      this.targets.set(route, new Map(route.sends.map(([range, to]) => [keyOf(range), to])));
    return this.targets.get(route)!;
  }

  private forward(frame: Frame): void {
    for (const child of this.route(frame.flags, RoundFlag.largeInput).children) this.options.links.send(child, frame);
  }

  private readInput(flags: number): ParcelReader {
    const round = this.round.number;
    const onWhole = (value: unknown): void => {
      this.beginFold(value, flags);
      // A map blocks this thread, so the children's frames go out first.
      this.options.links.whenDrained(() => this.onArrival(arrivalOf(round, value, flags)));
    };
    return new ParcelReader(this.options.chunkBytes, (head, lanes) =>
      lanes > 0 ? gatherPartial(head, onWhole) : onWhole(head),
    );
  }

  private beginFold(input: unknown, flags: number): void {
    const { partitions, reducer, params } = this.options;
    const route = this.route(flags, RoundFlag.largeTotal);
    const targets = this.targetsOf(route);
    const context = { params, input };
    const sliced = route.slicing && this.beginSlices(route.slicing, flags);
    const fold: Fold<unknown> = new Fold(
      partitions,
      (left, right) => combinePartials(reducer, left, right, context),
      (range, partial) => {
        const target = targets.get(keyOf(range));
        if (sliced?.cuts(range)) sliced.cut(range, partial, (rest) => fold.add(range, rest));
        else if (target !== undefined) this.sendPartial(target, range, partial, 0);
        else if (range[1] - range[0] < partitions) return false;
        else if (sliced) sliced.addRest(partial);
        else this.gatherTotal(partial, flags);
        return true;
      },
    );
    this.round.unsent = targets.size + (sliced?.sends ?? 0);
    this.round.fold = fold;
    this.round.sliced = sliced;
    for (const frame of this.round.early.splice(0)) this.readPartial(frame);
  }

  private beginSlices(slicing: Slicing, flags: number): SlicedReduce {
    const { attempt, links } = this.options;
    const isChained = (flags & RoundFlag.largeInput) !== 0;
    const clear = { ...CLEAR, attempt, round: this.round.number };
    if (isChained) for (const peer of slicing.clears) links.send(peer, clear);
    const onTotal = (total: unknown): void => this.gatherTotal(total, flags);
    return new SlicedReduce(slicing, isChained && slicing.waits, this.options, this.sendPartial.bind(this), onTotal);
  }

  private sendPartial(target: EvaluatorId, range: Range, partial: unknown, slice: number): void {
    const { attempt, chunkBytes, links } = this.options;
    const address = {
      kind: FrameKind.partial,
      flags: 0,
      attempt,
      round: this.round.number,
      start: range[0],
      end: range[1],
      slice,
    };
    const parcel = packValue(partial, 'output');
    let left = sizeOf(parcel);
    postParcel(parcel, address, chunkBytes, (frame) => {
      links.send(target, frame);
      if ((left -= frame.payload.length) > 0 || --this.round.unsent > 0) return;
      this.endRound();
      this.options.onSent?.();
    });
  }

  /** A round that has aged would keep its buffers until a full collection. */
  private endRound(): void {
    this.round = new Round(this.round.number);
  }

  private readPartial(frame: Frame): void {
    const { partials, fold, sliced } = this.round;
    if (frame.kind === FrameKind.clear) return defined(sliced, 'a sliced round').clear();
    const { slice } = frame;
    const range: Range = [frame.start, frame.end];
    const key = keyOf(range) * (SLICES + 1) + slice;
    let reader = partials.get(key);
    if (!reader) {
      reader = new ParcelReader(this.options.chunkBytes, (partial) =>
        slice === 0 ? fold!.add(range, partial) : defined(sliced, 'a sliced round').add(slice, range, partial as Slice),
      );
      partials.set(key, reader);
    }
    reader.read(frame);
  }

  private gatherTotal(partial: unknown, flags: number): void {
    const round = this.round.number;
    gatherPartial(partial, (value, bytes) => {
      this.totalBytes = bytes;
      this.endRound();
      this.onArrival(arrivalOf(round, value, flags));
    });
  }
}
