// Every sum that decides the model is one of whole numbers below 2^53, so its order does not matter.
import { InputError } from '#api';
import type { Logger } from '#api';
import { rowsOfFiles } from '../hold-out/params.js';
import type { HoldOutParams } from '../hold-out/params.js';
import { targetOf, weightOf } from './binned.js';
import type { Count, Labelled } from './binned.js';
import type { BinLayout } from './binning.js';
import type { Label } from '../table/features.js';
import { listNames } from '../table/features.js';
import { acceptCount } from '../table/row-count.js';

const MAX_LABEL = 1e100;
const MAX_ROWS = 0x10_0000_0000;
const TWO_52 = 0x10_0000_0000_0000;
const LACK = { what: 'a label or another needed value', fix: 'check --label' };

export interface Census {
  /** Unknown until the bins are. */
  readonly layout: BinLayout | undefined;
  readonly classes: readonly Label[] | undefined;
  readonly training: Count;
  readonly validation: Count | undefined;
  /** The extremes of the rows that have weight. */
  readonly low: number;
  readonly high: number;
  readonly heaviest: number;
  /** A training label that is not among the classes. */
  readonly stranger: string | undefined;
}

/** All but `center` are powers of two. */
export interface Units {
  readonly center: number;
  readonly span: number;
  readonly weight: number;
  /** What a number of at most 1 in each row may be multiplied by, for the sum over all rows to stay exact. */
  readonly scale: number;
}

/** The least power of two that is no smaller. */
export function powerAbove(value: number): number {
  let power = 1;
  while (power < value) power *= 2;
  while (value > 0 && power / 2 >= value) power /= 2;
  return power;
}

export function layoutOf({ starts, categorical }: BinLayout): BinLayout {
  return { starts, categorical };
}

export function censusOf(data: Labelled & { binning?: BinLayout }): Census {
  const { schema, binning, training, validation, labels, heldOut } = data;
  const classes = schema.label?.classes;
  let [low, high, heaviest, held] = [Infinity, -Infinity, 0, 0];
  for (let row = 0; row < training.rows; row++) {
    const weight = weightOf(data, row);
    held += heldOut?.[row] ?? 0;
    if (weight === 0) continue;
    const target = classes ? labels[row]! : targetOf(data, row);
    low = Math.min(low, target);
    high = Math.max(high, target);
    heaviest = Math.max(heaviest, weight);
  }
  return {
    layout: binning && layoutOf(binning),
    classes,
    training: { rows: training.rows - held, dropped: training.dropped },
    validation: heldOut ? { rows: held, dropped: 0 } : validation,
    low,
    high,
    heaviest,
    stranger: classes && low < 0 ? data.otherLabels[0] : undefined,
  };
}

export function mergeCensus(left: Census, right: Census): Census {
  const add = (a: Count, b: Count): Count => ({ rows: a.rows + b.rows, dropped: a.dropped + b.dropped });
  return {
    ...left,
    training: add(left.training, right.training),
    validation:
      left.validation && right.validation
        ? add(left.validation, right.validation)
        : (left.validation ?? right.validation),
    low: Math.min(left.low, right.low),
    high: Math.max(left.high, right.high),
    heaviest: Math.max(left.heaviest, right.heaviest),
    stranger: left.stranger ?? right.stranger,
  };
}

export function acceptCensus(census: Census, params: HoldOutParams, logger: Logger): Units {
  const { classes, training, validation, low, high, heaviest, stranger } = census;
  acceptCount({ ...training, rows: rowsOfFiles(params, training.rows, validation?.rows) }, 'rows', LACK, logger);
  if (validation) acceptCount(validation, 'held-out rows', LACK, logger);
  if (training.rows > MAX_ROWS) throw new InputError(`gbt takes at most ${MAX_ROWS} rows; train on a sample`);
  if (heaviest === 0) throw new InputError('every row has the weight 0; check --weight');
  if (classes && low < 0) {
    const [found, known] = [listNames([stranger ?? '']), listNames(classes)];
    throw new InputError(`the label ${found} is not among the classes of --init, ${known}; train a new model`);
  }
  if (Math.max(-low, high) > MAX_LABEL) {
    throw new InputError(`the labels run from ${low} to ${high}, and gbt takes up to ${MAX_LABEL}; scale them down`);
  }
  const scale = TWO_52 / powerAbove(training.rows);
  return { center: low / 2 + high / 2, span: powerAbove(high - low), weight: powerAbove(heaviest), scale };
}

/** In `units`: the weight of each class, or else the weight of all rows and the weighted sum of their targets. */
export function totalsOf(data: Labelled, units: Units): Float64Array {
  const classes = data.schema.label?.classes;
  const totals = new Float64Array(classes?.length ?? 2);
  for (let row = 0; row < data.training.rows; row++) {
    const weight = (weightOf(data, row) / units.weight) * units.scale;
    if (weight === 0) continue;
    totals[classes ? data.labels[row]! : 0]! += Math.round(weight);
    if (!classes) totals[1]! += Math.round((weight * (targetOf(data, row) - units.center)) / units.span);
  }
  return totals;
}
