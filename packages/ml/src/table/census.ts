import { InputError } from '#api';
import type { Logger } from '#api';
import type { Table } from '#data';
import { listNames, namesOf } from './features.js';
import type { Shape } from './features.js';
import type { Tables } from './partition.js';

interface Count {
  rows: number;
  dropped: number;
}

/** What the update function must learn about the data, which it never sees. */
export interface Census {
  shape: Shape;
  training: Count;
  validation: Count | undefined;
}

function shapeOf({ schema: { columns, featureCount, indexBase } }: Table): Shape {
  return { columns, featureCount, indexBase };
}

function assertAlike(left: Shape, right: Shape): void {
  if (JSON.stringify(left) === JSON.stringify(right)) return;
  throw new InputError(
    `the partitions have different columns: ${listNames(namesOf(left))}, and ${listNames(namesOf(right))}; ` +
      'give all the same in the same order, or choose the fields of objects with `columns`',
  );
}

/** An empty array of rows has no columns, and no say. */
export function censusOf({ training, validation }: Tables): Census | undefined {
  const [first, second] = [training, validation].filter(
    (table) => table && (table.rows > 0 || table.schema.featureCount > 0),
  );
  if (!first) return undefined;
  if (second) assertAlike(shapeOf(first), shapeOf(second));
  const count = ({ rows, dropped }: Table) => ({ rows, dropped });
  return { shape: shapeOf(first), training: count(training), validation: validation && count(validation) };
}

export function mergeCensus(left: Census, right: Census): Census {
  assertAlike(left.shape, right.shape);
  const add = (a?: Count, b?: Count) => (a && b ? { rows: a.rows + b.rows, dropped: a.dropped + b.dropped } : (a ?? b));
  return { ...left, training: add(left.training, right.training)!, validation: add(left.validation, right.validation) };
}

export function acceptCensus(census: Census | undefined, logger: Logger): { shape: Shape; rows: number } {
  if (!census) throw new InputError('the data has no rows');
  acceptCount(census.training, 'rows', logger);
  if (census.validation) acceptCount(census.validation, 'held-out rows', logger);
  if (census.shape.featureCount === 0) throw new InputError('the data has no features; it needs a column of numbers');
  return { shape: census.shape, rows: census.training.rows };
}

function acceptCount({ rows, dropped }: Count, noun: string, logger: Logger): void {
  if (rows + dropped === 0) throw new InputError(`the data has no ${noun}`);
  if (rows === 0)
    throw new InputError(`each of the ${dropped} ${noun} lacks a value in a used column; choose other --columns`);
  if (dropped > 0) logger.warn(`dropped ${dropped} of ${rows + dropped} ${noun} that lack a value in a used column`);
}
