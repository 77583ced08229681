import type { TableOptions } from '#data';

/** The rest are the reader's. */
export interface PredictFlags extends Omit<TableOptions, 'files'> {
  out?: string;
  explain?: boolean;
  rawText?: boolean;
  threads?: number;
}
