import { defined } from '#api/assert.js';
import type { Reducer } from '#api/reducers.js';
import { Fold, keyOf } from '#engine/order.js';
import type { Range } from '#engine/order.js';
import { SliceGatherer, combineSlices, slicePartial } from '#engine/slices.js';
import type { Slice } from '#engine/slices.js';
import type { EvaluatorId } from './ids.js';
import type { Slicing } from './slice-routes.js';

/** One evaluator's side of one round's reduction by slices. In frames, slices are numbered from 1. */
export class SlicedReduce {
  /** How many slices it sends in all. */
  readonly sends: number;
  private readonly uncut: Set<number>;
  private readonly folds: Fold<Slice>[];
  private readonly gatherer: SliceGatherer;
  /** Cuts that are put off until `clear`. */
  private held?: (() => void)[];

  constructor(
    { cuts, sends }: Slicing,
    waits: boolean,
    private readonly options: { partitions: number; chunkBytes: number; reducer: Reducer },
    send: (target: EvaluatorId, range: Range, slice: Slice, number: number) => void,
    onTotal: (total: unknown) => void,
  ) {
    const { partitions, chunkBytes } = options;
    this.held = waits ? [] : undefined;
    this.sends = sends.flat().length;
    this.uncut = new Set(cuts.map(keyOf));
    this.gatherer = new SliceGatherer(chunkBytes, onTotal);
    this.folds = sends.map((own, i) => {
      const targets = new Map(own.map(([range, to]) => [keyOf(range), to]));
      const take = (range: Range, slice: Slice): boolean => {
        const target = targets.get(keyOf(range));
        if (target !== undefined) send(target, range, slice, i + 1);
        else if (range[1] - range[0] === partitions) this.gatherer.addSlice(slice);
        else return false;
        return true;
      };
      return new Fold(partitions, (left, right) => combineSlices(left, right, chunkBytes), take);
    });
  }

  /** Whether this node is to be cut here, and has not been yet. */
  cuts(range: Range): boolean {
    return this.uncut.has(keyOf(range));
  }

  /** Takes the lanes out of a node's partial, and hands back the rest, which is reduced as any partial is. */
  cut(range: Range, partial: unknown, onRest: (rest: unknown) => void): void {
    const { reducer, chunkBytes } = this.options;
    this.uncut.delete(keyOf(range));
    const cut = (): void =>
      onRest(slicePartial(reducer, partial, chunkBytes, (slice, i) => this.add(i + 1, range, slice)));
    if (this.held) this.held.push(cut);
    else cut();
  }

  clear(): void {
    const held = defined(this.held, 'an evaluator that is cleared to be waiting');
    this.held = undefined;
    for (const cut of held) cut();
  }

  add(number: number, range: Range, slice: Slice): void {
    defined(this.folds[number - 1], 'a fold for each slice').add(range, slice);
  }

  /** On the update evaluator: the total without its lanes. */
  addRest(rest: unknown): void {
    this.gatherer.addRest(rest);
  }
}
