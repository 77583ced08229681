import { InputError } from '#api';
import type { Logger } from '#api';

/** The rows that were kept, and those that were dropped for a missing value. */
export interface RowCount {
  readonly rows: number;
  readonly dropped: number;
  /** False if no row has a weight above 0. */
  readonly weighs?: boolean;
}

/** Why an algorithm drops rows: what they lack, and what to do if that leaves none. */
export interface Lack {
  readonly what: string;
  readonly fix: string;
}

/** Refuses a set of rows that has nothing to learn from, and warns of any that were dropped. */
export function acceptCount({ rows, dropped, weighs }: RowCount, noun: string, lack: Lack, logger: Logger): void {
  if (rows + dropped === 0) throw new InputError(`the data has no ${noun}`);
  if (rows === 0) throw new InputError(`each of the ${dropped} ${noun} lacks ${lack.what}; ${lack.fix}`);
  if (weighs === false) throw new InputError(`each of the ${rows} ${noun} has the weight 0; check --weight`);
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} ${noun} that lack ${lack.what}`);
}
