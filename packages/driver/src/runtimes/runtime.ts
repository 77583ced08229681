import type { ProcessId } from '#protocol/launch.js';
import type { Network } from '#protocol/network.js';
import type { Loss } from '../core/loss.js';
import type { Occupancy } from './occupancy.js';

/** Where evaluators run. Make one with `local()`, `ssh()` and so on. Its members are imru's own, and may change. */
export interface Runtime {
  /** All that a run stores of it. A resume under another name does not take the stored count of evaluators. */
  readonly name: string;
  /** Refuses bad settings, before a run is stored. */
  validate?(): void;
  open(context: RuntimeContext): Promise<Cluster>;
  check(context: RuntimeContext): Promise<Check[]>;
}

/** What a runtime is told of a fleet, and how it reports back. */
export interface RuntimeContext {
  cwd: string;
  /** Added to each evaluator's environment. */
  env: Record<string, string>;
  beatIntervalMs: number;
  heartbeatTimeoutMs: number;
  memoryMb?: number;
  /** Present when several runs share the hosts' slots. */
  occupancy?: Occupancy;
  /** Cancels `open`. */
  signal: AbortSignal;
  /** `open` calls one of these two, to have the driver bind its control socket. The second returns the port. */
  listenLocally: (address: string) => Promise<void>;
  listenTcp: (network: Network) => Promise<number>;
  hasConnected?: (evaluator: ProcessId) => boolean;
  warn: (message: string) => void;
  /** If it returns a promise, that evaluator's output should wait for it. */
  onLine: (evaluator: ProcessId, stream: 'stdout' | 'stderr', line: string) => Promise<void> | void;
  /** Called once for each launch, after its last line. */
  onExit: (evaluator: ProcessId, reason: string, loss?: Loss) => void;
  /** A launch is held up, as by a quota. It keeps its slot, but a run may start without it. */
  onDelay: (evaluator: ProcessId) => void;
  /** No launch can succeed. */
  onFatal: (error: unknown) => void;
}

/** A runtime, opened for one fleet. It only starts and stops evaluators, and reports their output and exits. */
export interface Cluster {
  /** The defaults of these three settings. */
  readonly evaluators: number;
  readonly spares: number;
  readonly chunkBytes: number;
  /** How many mapper evaluators its hosts should run, if that is fixed. A sweep uses no more. */
  readonly hostSlots?: number;
  /** What its evaluators are expected to run on. */
  readonly platform: string;
  launchTimeoutMs(evaluators: number): number;
  /** `slot` is 0 for the update evaluator, then rises with the partitions. A spare has none. */
  launch(evaluator: ProcessId, slot?: number): void;
  /** One that has `failed` speaks against its host. */
  kill(evaluator: ProcessId, failed: boolean): void;
  /** Ends every evaluator that is left, and resolves when all are gone. */
  close(): Promise<void>;
}

/** A line of `imru doctor`. */
export interface Check {
  host: string;
  check: string;
  ok: boolean;
  detail: string;
  fix?: string;
}

/** Each hop of a pipeline costs a chunk's time on the wire, so chunks are smaller than on one machine. */
export const NETWORK_CHUNK_BYTES = 128 * 1024;
