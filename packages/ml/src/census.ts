import { InputError } from '#api';
import type { Logger } from '#api';
import type { Table } from './partition-table.js';

/** What the update function must learn about the data, which it never sees. */
export type Census = Omit<Table, 'values'>;

export function censusOf({ features, rows, dropped }: Table): Census | undefined {
  return rows + dropped > 0 ? { features, rows, dropped } : undefined;
}

export function mergeCensus(left: Census, right: Census): Census {
  const [ours, theirs] = [JSON.stringify(left.features), JSON.stringify(right.features)];
  if (ours !== theirs) throw new InputError(`the partitions have different columns: ${ours} and ${theirs}`);
  return { features: left.features, rows: left.rows + right.rows, dropped: left.dropped + right.dropped };
}

export function acceptCensus(census: Census | undefined, logger: Logger): Census {
  if (!census) throw new InputError('the data has no rows');
  const { rows, dropped } = census;
  if (rows === 0)
    throw new InputError(`each of the ${dropped} rows lacks a number in a used column; choose other --columns`);
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} rows that lack a number in a used column`);
  return census;
}
