import { setImmediate } from 'node:timers/promises';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MIB = 1024 * 1024;
/** Rounds that receive less than this leave too little behind to be worth a collection. */
const WORTHWHILE_BYTES = 4 * MIB;
/**
 * V8 starts a full collection when buffers have grown by 64 MiB, and counts a received one twice. A round that receives
 * more than this sets one off whatever is done.
 */
const AVOIDABLE_BYTES = 20 * MIB;
/** With this much in old buffers, the next round would set off that collection, which makes its own buffers old too. */
const AGED_BYTES = 12 * MIB;
const MIN_ROUNDS_BETWEEN_FULL = 4;
/** A larger heap is left to V8, which collects it bit by bit. */
const SMALL_HEAP_BYTES = 64 * MIB;

/** What a process may take between runs, beside held data, before it is worth a full collection. */
const IDLE_BYTES = 256 * MIB;

type Collect = (options?: { type: 'minor' }) => void;

/**
 * Frees a large round's buffers between rounds, when they are dead and still young. V8 would come to them in the middle
 * of a round, find them alive and age them, and then need a full collection every other round.
 */
export class Garbage {
  private leastBytes = Infinity;
  private roundsSinceFull = 0;
  private collect?: Collect;

  constructor(private readonly limitBytes = Infinity) {}

  /** Undefined when there is nothing to wait for. */
  endRound(receivedBytes: number): Promise<void> | undefined {
    if (receivedBytes < WORTHWHILE_BYTES) return undefined;
    const avoidable = receivedBytes <= AVOIDABLE_BYTES;
    // The round's last message is held until the callback that brought it returns.
    return setImmediate().then(() => this.sweep(avoidable));
  }

  /** An idle process allocates nothing, so V8 would be slow to notice that a run's data is dead. */
  endRun(heldBytes: number): void {
    if (process.memoryUsage.rss() > heldBytes + Math.min(IDLE_BYTES, this.limitBytes / 4)) this.collectAll();
  }

  collectAll(): void {
    (this.collect ??= exposeCollector())();
  }

  private sweep(avoidable: boolean): void {
    const collect = (this.collect ??= exposeCollector());
    collect({ type: 'minor' });
    if (!avoidable || ++this.roundsSinceFull < MIN_ROUNDS_BETWEEN_FULL) return;
    const { external_memory: bytes, used_heap_size: heapBytes } = getHeapStatistics();
    this.leastBytes = Math.min(this.leastBytes, bytes);
    if (bytes - this.leastBytes < AGED_BYTES || heapBytes > SMALL_HEAP_BYTES) return;
    collect();
    this.roundsSinceFull = 0;
    this.leastBytes = getHeapStatistics().external_memory;
  }
}

/** As flags of the process, these would void the code cache of Node's own modules, and slow every start. */
function exposeCollector(): Collect {
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  setFlagsFromString('--expose-gc');
  return runInNewContext('gc') as Collect;
}
