import { targetOf, weightOf } from './binned.js';
import type { Binned } from './binned.js';
import { WORDS } from './draw.js';
import type { Closing, Opening } from './protocol.js';
import type { Room } from './room.js';
import type { Setup } from './setup.js';

/** What the trees so far say of a partition's rows, and the gradients that follow. For numbers a score is the error. */
export class Scores {
  private readonly classify: boolean;

  constructor(
    private readonly room: Room,
    private readonly data: Binned,
    private readonly setup: Setup,
  ) {
    this.classify = data.schema.label?.classes !== undefined;
    const { weights, classes, scores, shape } = room;
    const { labels, margins } = data;
    const { base, scoreUnit, weightUnit, classWeights } = setup;
    weights.fill(0);
    scores.fill(0);
    for (let row = 0; row < data.training.rows; row++) {
      const weight = weightOf(data, row);
      if (weight === 0) continue;
      weights[row] = (weight * (classWeights?.[labels[row]!] ?? 1)) / weightUnit;
      if (!this.classify) {
        scores[row] = (base[0]! - targetOf(data, row)) / scoreUnit;
        continue;
      }
      classes[row] = labels[row]!;
      for (let k = 0; k < base.length; k++) scores[k * shape.rows + row] = margins?.[row * base.length + k] ?? base[k]!;
    }
  }

  /** Puts every row at the roots of new trees, and draws the rows to learn from. */
  plant({ seed }: Opening, firstRow: number, rowFraction: number): void {
    const { kernel, shape, weights, places, rootMarks } = this.room;
    const limit = Math.ceil(rowFraction * WORDS) - 1;
    kernel.sample(shape.rows, weights.byteOffset, places.byteOffset, rootMarks.byteOffset, firstRow, seed, limit);
    for (let k = 1; k < shape.outputs; k++) places.copyWithin(k * shape.rows, 0, shape.rows);
  }

  /** Writes the gradients. The loss and the peak are in the units of the scores and the weights. */
  differentiate({ gradientScale }: Opening): { loss: number; peak?: number } {
    const { kernel, shape, scores, weights, pairs, classes, shares } = this.room;
    const addresses = [scores.byteOffset, weights.byteOffset, pairs.byteOffset];
    const common = [shape.rows, ...addresses, gradientScale, this.setup.weightScale];
    if (!this.classify) return { loss: kernel.squared(...common, shares.byteOffset), peak: Math.max(...shares) };
    if (shape.outputs === 1) return { loss: kernel.logistic(...common, classes.byteOffset) };
    return { loss: kernel.softmax(...common, classes.byteOffset, shape.outputs, shares.byteOffset) };
  }

  /** Adds a tree whose leaves the rows have reached, and returns the weight in each node. */
  settle({ output, values: given }: Closing): Float64Array {
    const { kernel, shape, scores, weights, places, values, covers } = this.room;
    given.forEach((value, node) => (values[node] = value / this.setup.scoreUnit));
    covers.fill(0, 0, given.length);
    kernel.settle(
      this.data.training.rows,
      scores.byteOffset + 4 * output * shape.rows,
      weights.byteOffset,
      places.byteOffset + 2 * output * shape.rows,
      values.byteOffset,
      covers.byteOffset,
      this.setup.weightScale,
    );
    return covers.slice(0, given.length);
  }
}
