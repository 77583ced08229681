// What the dashboard draws of a verdict. Both kinds have a bounded size, however many rows were judged.
import type { Ranking } from './ranking.js';

export interface Points<List = Float64Array> {
  x: List;
  y: List;
}

/** Some of `rows` rows: each one's true value as `x`, and its prediction as `y`. */
export interface Sample<List = Float64Array> extends Points<List> {
  rows: number;
}

const MAX_SAMPLE = 500;
/** The curve that is kept lies within this of the whole one, along either axis. */
const ROC_STEP = 1 / 128;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The shares of the negative (`x`) and of the positive rows (`y`) above each threshold. It needs some of both. */
export function rocOf({ positives, negatives }: Ranking): Points {
  const [allFound, allMistaken] = [positives.reduce((a, b) => a + b), negatives.reduce((a, b) => a + b)];
  const [x, y] = [[0], [0]];
  let [found, mistaken] = [0, 0];
  for (let i = 0; i < positives.length; i++) {
    const [lastX, lastY] = [mistaken / allMistaken, found / allFound];
    found += positives[i]!;
    mistaken += negatives[i]!;
    const distance = mistaken / allMistaken - x.at(-1)! + (found / allFound - y.at(-1)!);
    if (i === 0 || distance <= ROC_STEP) continue;
    // The point before a long step is kept, so that ties stay one straight piece.
    x.push(lastX);
    y.push(lastY);
  }
  return { x: Float64Array.of(...x, 1), y: Float64Array.of(...y, 1) };
}

export function sampleOf(labels: ArrayLike<number>, predictions: ArrayLike<number>): Sample {
  const count = Math.min(MAX_SAMPLE, labels.length);
  return { rows: labels.length, x: pick(labels, count), y: pick(predictions, count) };
}

/** Each side gives in proportion to the rows that it stands for. */
export function mergeSamples(left: Sample, right: Sample): Sample {
  const rows = left.rows + right.rows;
  const count = Math.min(MAX_SAMPLE, rows);
  const fromLeft = rows && Math.round((count * left.rows) / rows);
  const join = (axis: 'x' | 'y') =>
    Float64Array.of(...pick(left[axis], fromLeft), ...pick(right[axis], count - fromLeft));
  return { rows, x: join('x'), y: join('y') };
}

/** One value from each of `count` equal stretches. Its place there varies, since rows often repeat a pattern. */
function pick(values: ArrayLike<number>, count: number): Float64Array {
  const edge = (i: number) => Math.floor((i * values.length) / count);
  const place = (i: number) => edge(i) + Math.floor(((i * GOLDEN_RATIO) % 1) * (edge(i + 1) - edge(i)));
  return Float64Array.from({ length: count }, (_, i) => values[place(i)]!);
}
