import type { NameIndex } from './name-index.js';

/** Pairs of numbered names, perhaps with a value each. */
export class Pairs {
  firsts: Uint32Array;
  seconds: Uint32Array;
  values: Float64Array | undefined;
  count = 0;
  /** The rows that were kept, and that were dropped. */
  rows = 0;
  dropped = 0;

  constructor(
    readonly names: readonly [NameIndex, NameIndex],
    capacity: number,
    valued: boolean,
  ) {
    [this.firsts, this.seconds] = [new Uint32Array(capacity), new Uint32Array(capacity)];
    this.values = valued ? new Float64Array(capacity) : undefined;
  }

  put(first: number, second: number, value: number): void {
    if (this.count === this.firsts.length) this.grow();
    if (this.values) this.values[this.count] = value;
    this.firsts[this.count] = first;
    this.seconds[this.count++] = second;
  }

  private grow(): void {
    const length = 2 * this.count + 1;
    const [firsts, seconds, values] = [
      new Uint32Array(length),
      new Uint32Array(length),
      this.values && new Float64Array(length),
    ];
    firsts.set(this.firsts);
    seconds.set(this.seconds);
    values?.set(this.values!);
    [this.firsts, this.seconds, this.values] = [firsts, seconds, values];
  }
}
