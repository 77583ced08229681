import type { Logger as PinoLogger } from 'pino';

/** Injects the run's parameters. */
export const Params: unique symbol = Symbol.for('imru.Params');

/** Injects the number of the attempt, from 0. */
export const Attempt: unique symbol = Symbol.for('imru.Attempt');

/** Injects the task's pino logger. */
export const Logger: unique symbol = Symbol.for('imru.Logger');
export type Logger = PinoLogger;

/** Injects the partition of a data loader or a mapper. */
export const Partition: unique symbol = Symbol.for('imru.Partition');
export interface Partition<Descriptor = unknown> {
  readonly index: number;
  readonly count: number;
  /** What the loader's `plan` returned for this partition. */
  readonly descriptor: Descriptor;
}
