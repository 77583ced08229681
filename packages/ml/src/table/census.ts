import { InputError } from '#api';
import type { Logger } from '#api';
import { explainDropped } from '#data';
import { rowsOfFiles } from '../hold-out/params.js';
import type { HoldOutParams } from '../hold-out/params.js';
import { countOf } from './encode.js';
import type { Selection } from './encode.js';
import { listNames, shapeOf } from './features.js';
import type { Shape } from './features.js';
import { valueNames } from './layout.js';
import type { Selections } from './partition.js';
import { acceptCount } from './row-count.js';
import type { Lack } from './row-count.js';

interface Count {
  rows: number;
  /** Whether any row has a weight above 0. */
  weighs: boolean;
  dropped: number;
  droppedBy: [string, number][];
}

/** What the update function must learn about the data, which it never sees. */
export interface Census {
  /** A `Shape` as JSON, which is cheap to compare and to copy, even with a million categories. */
  shape: string | undefined;
  training: Count;
  validation: Count | undefined;
}

function sameShape(left: string | undefined, right: string | undefined): string | undefined {
  if (left === undefined || right === undefined || left === right) return left ?? right;
  const [ours, theirs] = [left, right].map((shape) => listNames(valueNames(JSON.parse(shape) as Shape)));
  throw new InputError(
    `the partitions have different columns: ${ours}, and ${theirs}; ` +
      'give all the same in the same order, or choose the fields of objects with `columns`',
  );
}

/** Where all partitions were read by one schema, one need tell of it. An empty array of rows has no columns, and no say. */
export function censusOf({ training, validation }: Selections, withShape: boolean): Census {
  const [first, second] = [training.table, validation?.table].map((table) =>
    withShape && table && (table.rows > 0 || table.schema.featureCount > 0)
      ? JSON.stringify(shapeOf(table.schema))
      : undefined,
  );
  return { shape: sameShape(first, second), training: count(training), validation: validation && count(validation) };
}

function count(selection: Selection): Count {
  const { weights, dropped, droppedBy } = selection.table;
  const rows = countOf(selection);
  const weighs = weights
    ? (selection.rows?.some((i) => weights[i]! > 0) ?? weights.some((weight) => weight > 0))
    : rows > 0;
  return { rows, weighs, dropped, droppedBy: [...droppedBy] };
}

function mergeCounts(left: Count | undefined, right: Count | undefined): Count | undefined {
  if (!left || !right) return left ?? right;
  const [rows, dropped] = [left.rows + right.rows, left.dropped + right.dropped];
  return { rows, weighs: left.weighs || right.weighs, dropped, droppedBy: left.droppedBy.concat(right.droppedBy) };
}

export function mergeCensus(left: Census, right: Census): Census {
  return {
    shape: sameShape(left.shape, right.shape),
    training: mergeCounts(left.training, right.training)!,
    validation: mergeCounts(left.validation, right.validation),
  };
}

export function acceptCensus({ shape, training, validation }: Census, params: HoldOutParams, logger: Logger) {
  const rows = rowsOfFiles(params, training.rows, validation?.rows);
  acceptCount({ ...training, rows }, 'rows', lackOf(training), logger);
  if (validation) acceptCount(validation, 'held-out rows', lackOf(validation), logger);
  if ((JSON.parse(shape!) as Shape).featureCount === 0)
    throw new InputError('the data has no features; it needs a column of numbers');
  return { shape: shape!, rows: training.rows, hasHeldOut: validation !== undefined };
}

function lackOf({ droppedBy }: Count): Lack {
  const columns = droppedBy.length > 0 ? ` (${explainDropped(droppedBy)})` : '';
  return { what: `a value in a used column${columns}`, fix: 'choose other --columns, or pass --impute' };
}
