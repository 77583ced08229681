/** Values, some of which stand for several equal ones. */
export class Sample {
  private readonly singles: number[] = [];
  private readonly groups: [value: number, count: number][] = [];
  private sorted?: Float64Array;
  size = 0;

  static of(values: number[]): Sample {
    const sample = new Sample();
    for (const value of values) sample.add(value);
    return sample;
  }

  add(value: number, count = 1): void {
    if (count === 1) this.singles.push(value);
    else this.groups.push([value, count]);
    this.size += count;
    this.sorted = undefined;
  }

  /** Linear between the two nearest ranks, as R and NumPy have it by default. */
  quantile(p: number): number {
    const rank = p * (this.size - 1);
    const below = this.at(Math.floor(rank));
    return below + (this.at(Math.ceil(rank)) - below) * (rank % 1);
  }

  private at(rank: number): number {
    if (!this.sorted) this.groups.sort((a, b) => a[0] - b[0]);
    const sorted = (this.sorted ??= Float64Array.from(this.singles).sort());
    let [single, group] = [0, 0];
    for (let passed = 0; passed <= rank && passed < this.size;) {
      const [value, count] = this.groups[group] ?? [Infinity, 1];
      for (; single < sorted.length && sorted[single]! <= value; single++)
        if (passed++ === rank) return sorted[single]!;
      if ((passed += count) > rank) return value;
      group++;
    }
    return NaN;
  }
}

export const median = (values: number[]): number => Sample.of(values).quantile(0.5);
