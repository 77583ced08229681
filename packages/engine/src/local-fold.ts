import type { ReduceContext, Reducer } from '#api/reducers.js';
import { Fold } from './order.js';
import { combinePartials, gatherPartial, liftOutput } from './partial.js';
import { MAX_VALUE_BYTES } from './value-size.js';

/** One round's reduction within one process. */
export class LocalFold {
  /** Set once every partition is in. */
  total: unknown;
  private readonly fold: Fold<unknown>;

  constructor(
    private readonly reducer: Reducer,
    partitions: number,
    context: ReduceContext,
  ) {
    this.fold = new Fold(
      partitions,
      (left, right) => combinePartials(reducer, left, right, context),
      ([start, end], partial) => {
        if (end - start < partitions) return false;
        gatherPartial(partial, (whole) => (this.total = whole));
        return true;
      },
    );
  }

  /** Checks and copies a mapper's output. */
  lift(output: unknown): unknown {
    return liftOutput(this.reducer, output, { chunkBytes: MAX_VALUE_BYTES, borrow: false });
  }

  add(partition: number, lifted: unknown): void {
    this.fold.add([partition, partition + 1], lifted);
  }
}
