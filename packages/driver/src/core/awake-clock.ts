/** The time that this process has been awake. Gaps, such as a laptop's sleep, count against nobody. */
export class AwakeClock {
  now = 0;
  private lastReading?: number;

  constructor(private readonly tickMs: number) {}

  read(clockMs: number): void {
    this.now += Math.min(clockMs - (this.lastReading ?? clockMs), 2 * this.tickMs);
    this.lastReading = clockMs;
  }
}
