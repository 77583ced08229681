import type { EvaluatorId } from '#protocol/messages.js';

/** Where evaluators run. Make one with `local()`. Its members are imru's own, and may change. */
export interface Runtime {
  readonly name: string;
  open(context: RuntimeContext): Promise<Cluster>;
}

/** What a runtime is told of a run, and how it reports back. */
export interface RuntimeContext {
  cwd: string;
  /** Added to each evaluator's environment. */
  env: Record<string, string>;
  beatIntervalMs: number;
  memoryMb?: number;
  onLine(evaluator: EvaluatorId, stream: 'stdout' | 'stderr', line: string): void;
  /** Called once for each launch, after its last line. */
  onExit(evaluator: EvaluatorId, reason: string): void;
}

/** A runtime, opened for one run. It only starts and stops evaluators, and reports their output and exits. */
export interface Cluster {
  /** Where the driver is to bind its control socket. */
  readonly controlAddress: string;
  /** How many mapper evaluators to use, unless the user says. */
  readonly evaluators: number;
  readonly chunkBytes: number;
  launchTimeoutMs(evaluators: number): number;
  /** `slot` is 0 for the update evaluator, then rises with the partitions. A spare has none. */
  launch(evaluator: EvaluatorId, slot?: number): void;
  kill(evaluator: EvaluatorId): void;
  /** Ends every evaluator that is left, and resolves when all are gone. */
  close(): Promise<void>;
}
