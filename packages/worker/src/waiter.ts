import type { SharedMemory } from '#protocol/shared-memory.js';
import type { Transport } from '#protocol/transport.js';

const SPIN_MS = 0.5;
const BLOCK_MS = 2;
const MAX_RESTS = 256;

/**
 * Waits for frames in shared memory without a turn of the event loop, which would cost more than a small round does.
 * It spins, giving way to any other process, then blocks for a moment, and then gives up.
 */
export class Waiter {
  /** How many more waits go without spinning, and how many will after the next spin that is in vain. */
  private rests = 0;
  private penalty = 0;

  constructor(
    private readonly transport: Transport,
    private readonly memory: SharedMemory,
    private readonly now: () => number,
  ) {}

  /** True once frames have been delivered. Otherwise the bell will ring for the next. */
  wait(patient: boolean): boolean {
    const { transport } = this;
    if (transport.poll() || (patient && this.spin())) return true;
    transport.setAsleep(true);
    if (!transport.poll()) {
      if (!patient) return false;
      this.memory.block(BLOCK_MS);
      // A bell that rang may have been meant for a frame that was read already, and its ringer has cleared the word.
      if (!transport.poll()) return this.wait(false);
    }
    transport.setAsleep(false);
    return true;
  }

  /** Spinning wastes a core when rounds are long, and loses its turn to other programs when the host is busy. */
  private spin(): boolean {
    if (this.rests > 0) return this.rests-- < 0;
    const deadline = this.now() + SPIN_MS;
    for (;;) {
      this.memory.yield();
      if (this.now() > deadline) break;
      if (!this.transport.poll()) continue;
      this.penalty -= this.penalty / 16;
      return true;
    }
    this.rests = Math.floor(this.penalty);
    this.penalty = Math.min(MAX_RESTS, 2 * this.penalty + 1);
    return false;
  }
}
