import { setImmediate } from 'node:timers/promises';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MIB = 1024 * 1024;
/** Rounds that receive less than this leave too little behind to be worth a collection. */
const WORTHWHILE_BYTES = 4 * MIB;
/** Half of the growth in buffers at which V8 starts a full collection by itself. */
const AGED_BYTES = 32 * MIB;
/** A larger heap is left to V8, which collects it in steps. */
const SMALL_HEAP_BYTES = 64 * MIB;

type Collect = (options?: { type: 'minor' }) => void;

/**
 * Frees a large round's buffers between rounds, when they are dead and still young. V8 would come to them in the middle
 * of a round, find them alive and age them, and then need a full collection every other round.
 */
export class Garbage {
  private receivedBytes = 0;
  private leastBytes = Infinity;
  private collect?: Collect;

  onReceived(parts: readonly Uint8Array[]): void {
    for (const part of parts) this.receivedBytes += part.length;
  }

  /** Undefined when there is nothing to wait for. */
  endRound(): Promise<void> | undefined {
    if (this.receivedBytes < WORTHWHILE_BYTES) return undefined;
    this.receivedBytes = 0;
    // The round's last message is held until the callback that brought it returns.
    return setImmediate().then(() => this.sweep());
  }

  private sweep(): void {
    const collect = (this.collect ??= exposeCollector());
    collect({ type: 'minor' });
    const { external_memory: bytes, used_heap_size: heapBytes } = getHeapStatistics();
    this.leastBytes = Math.min(this.leastBytes, bytes);
    if (bytes - this.leastBytes < AGED_BYTES || heapBytes > SMALL_HEAP_BYTES) return;
    collect();
    this.leastBytes = getHeapStatistics().external_memory;
  }
}

/** As flags of the process, these would void the code cache of Node's own modules, and slow every start. */
function exposeCollector(): Collect {
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  setFlagsFromString('--expose-gc');
  return runInNewContext('gc') as Collect;
}
