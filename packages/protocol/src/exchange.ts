import type { Reducer } from '#api/reducers.js';
import { packValue } from '#engine/codec.js';
import { Fold, keyOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { combinePartials, gatherPartial } from '#engine/partial.js';
import { FrameKind, RoundFlag } from './frame.js';
import type { Frame, ReceivedFrame } from './frame.js';
import type { Links } from './links.js';
import type { EvaluatorId } from './messages.js';
import { ParcelReader, postParcel, sizeOf } from './parcels.js';
import type { Route, Routes } from './routes.js';

/** With fewer chunks than this, a deeper tree loses more to its hops than pipelining wins back. */
const LARGE_CHUNKS = 4;
/** From this size, whatever its chunks, a value would pile up on an evaluator that took it from many others. */
const LARGE_BYTES = 4 * 1024 * 1024;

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
    const address = { kind: FrameKind.input, flags, attempt, round, start: 0, end: 0 };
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
    const targets = this.targetsOf(this.route(flags, RoundFlag.largeTotal));
    const context = { params, input };
    this.round.unsent = targets.size;
    this.round.fold = new Fold(
      partitions,
      (left, right) => combinePartials(reducer, left, right, context),
      (range, partial) => {
        const target = targets.get(keyOf(range));
        if (target !== undefined) this.sendPartial(target, range, partial);
        else if (range[1] - range[0] === partitions) this.gatherTotal(partial, flags);
        else return false;
        return true;
      },
    );
    for (const frame of this.round.early.splice(0)) this.readPartial(frame);
  }

  private sendPartial(target: EvaluatorId, range: Range, partial: unknown): void {
    const { attempt, chunkBytes, links } = this.options;
    const address = {
      kind: FrameKind.partial,
      flags: 0,
      attempt,
      round: this.round.number,
      start: range[0],
      end: range[1],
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
    const { partials, fold } = this.round;
    const range: Range = [frame.start, frame.end];
    let reader = partials.get(keyOf(range));
    if (!reader) {
      reader = new ParcelReader(this.options.chunkBytes, (partial) => fold!.add(range, partial));
      partials.set(keyOf(range), reader);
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
