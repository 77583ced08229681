/** A curve to draw. A null is a gap: a round whose value was not a finite number. */
export interface Points {
  rounds: number[];
  values: (number | null)[];
}

type Point = readonly [round: number, value: number];

/** Consecutive points, of which only these are kept. */
interface Bucket {
  low?: Point;
  high?: Point;
  gap?: Point;
}

const MAX_BUCKETS = 1024;

/** A value by round, in bounded memory. A long one is thinned, keeping its ends and the extremes of each stretch. */
export class Curve {
  private buckets: Bucket[] = [];
  private bucketSize = 1;
  private count = 0;
  private first?: Point;
  private last?: Point;

  add(round: number, value: number): void {
    const point = (this.last = [round, value]);
    this.first ??= point;
    if (this.count === MAX_BUCKETS * this.bucketSize) this.halve();
    if (this.count++ % this.bucketSize === 0) this.buckets.push({ low: undefined, high: undefined, gap: undefined });
    include(this.buckets.at(-1)!, point);
  }

  get points(): Points {
    const kept = new Set([this.first, ...this.buckets.flatMap(({ low, high, gap }) => [low, high, gap]), this.last]);
    const points = [...kept].filter((point) => point !== undefined).sort((a, b) => a[0] - b[0]);
    return {
      rounds: points.map(([round]) => round),
      values: points.map(([, value]) => (Number.isFinite(value) ? value : null)),
    };
  }

  private halve(): void {
    const all = this.buckets;
    this.buckets = all.filter((_, i) => i % 2 === 0);
    this.bucketSize *= 2;
    for (const [i, bucket] of this.buckets.entries()) {
      const { low, high, gap } = all[2 * i + 1]!;
      for (const point of [low, high, gap]) if (point) include(bucket, point);
    }
  }
}

function include(bucket: Bucket, point: Point): void {
  if (!Number.isFinite(point[1])) return void (bucket.gap ??= point);
  if (!bucket.low || point[1] < bucket.low[1]) bucket.low = point;
  if (!bucket.high || point[1] > bucket.high[1]) bucket.high = point;
}
