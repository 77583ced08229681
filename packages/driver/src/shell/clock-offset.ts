/** Two quartz clocks part by less than this. */
const MAX_DRIFT = 1e-4;

/**
 * What to add to a host's clock to get the driver's. No message arrives before it is sent, so each one to the driver
 * bounds the offset from above, and each one from it bounds it from below. The quickest of each kind count.
 */
export class ClockOffset {
  private least = -Infinity;
  private most = Infinity;
  private updatedAt?: number;

  /** `lagMs` is the driver's clock at a message's arrival less the host's at its sending. `leadMs` is for one the other way. */
  add(now: number, lagMs: number, leadMs = Infinity): void {
    const drift = MAX_DRIFT * (now - (this.updatedAt ?? now));
    this.updatedAt = now;
    this.least = Math.max(this.least - drift, -leadMs);
    this.most = Math.min(this.most + drift, lagMs);
    // One of the clocks has jumped, or stood still while its machine slept.
    if (this.least > this.most) [this.least, this.most] = [Math.min(-leadMs, lagMs), lagMs];
  }

  /** Off by at most half of the quickest round trip. On the driver's own host, the bounds hold 0, which is exact. */
  get ms(): number {
    const { least, most } = this;
    if (least === -Infinity) return most;
    return least <= 0 && most >= 0 ? 0 : (least + most) / 2;
  }
}
