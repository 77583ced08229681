import { measureClasses, measureNumbers } from '../metrics/index.js';
import type { Measure } from '../metrics/index.js';
import { heldOutRows } from './binned.js';
import type { Binned } from './binned.js';
import type { Closing } from './protocol.js';

/** A partition's held-out rows. Their scores are doubles, added up as a saved model adds them. */
export class HeldOut {
  readonly scores: Float64Array;
  private readonly rows: Uint32Array;
  private readonly labels: Float64Array;
  private readonly weights: Float64Array | undefined;

  constructor(
    private readonly data: Binned,
    base: readonly number[],
  ) {
    const { labels, weights, margins } = data;
    const outputs = base.length;
    this.rows = heldOutRows(data);
    const take = (values: Float64Array) => new Float64Array(this.rows.length).map((_, i) => values[this.rows[i]!]!);
    this.labels = take(labels);
    this.weights = weights && take(weights);
    this.scores = new Float64Array(this.rows.length * outputs).map(
      (_, at) => margins?.[this.rows[Math.floor(at / outputs)]! * outputs + (at % outputs)] ?? base[at % outputs]!,
    );
  }

  /** `places` are those of all rows, in the trees of all outputs. */
  add({ output, values }: Closing, places: Uint16Array): void {
    const { rows, scores } = this;
    const { outputs, rows: stride } = this.data.shape;
    for (let i = 0; i < rows.length; i++)
      scores[i * outputs + output]! += values[places[output * stride + rows[i]!]! >> 1]!;
  }

  measure(scores: Float64Array, brief: boolean): Measure | undefined {
    if (this.rows.length === 0) return undefined;
    const { labels, weights } = this;
    const { schema, shape, otherLabels } = this.data;
    if (!schema.label?.classes) return measureNumbers({ predictions: scores, labels, weights }, { brief });
    return measureClasses({ scores, outputs: shape.outputs, truths: labels, weights, otherLabels }, { brief });
  }
}
