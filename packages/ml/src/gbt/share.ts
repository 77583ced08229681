import type { Context } from '#api';
import { scanTable } from '#data';
import type { Table, TablePart } from '#data';
import { BinnedBuilder } from './binned.js';
import type { Binned, LabelledBuilder } from './binned.js';
import type { Binning } from './binning.js';
import type { Settings } from './params.js';
import { initScorer } from './reading.js';

/** The parts of the files that make one partition. */
export interface Share {
  readonly training: TablePart[];
  readonly validation: TablePart[] | undefined;
}

export function rowsIn(parts: readonly TablePart[]): number {
  return parts.reduce((rows, part) => rows + part.rows, 0);
}

export function mostRowsIn({ training, validation = [] }: Share): number {
  return rowsIn([...training, ...validation]);
}

/** Gives every row to `builder`, and shows the training rows to `visit` too. */
export async function readShare(
  { training, validation }: Share,
  context: Context<Settings>,
  builder: LabelledBuilder,
  visit?: (batch: Table) => void,
): Promise<void> {
  for (const part of training) {
    await scanTable(part, context, (batch) => {
      builder.add(batch);
      visit?.(batch);
    });
  }
  if (validation) builder.startValidation();
  for (const part of validation ?? []) await scanTable(part, context, (batch) => builder.add(batch));
}

export async function binShare(share: Share, binning: Binning, context: Context<Settings>): Promise<Binned> {
  const builder = new BinnedBuilder(share.training[0]!.schema, binning, mostRowsIn(share), initScorer(context.params));
  await readShare(share, context, builder);
  return builder.finish();
}
