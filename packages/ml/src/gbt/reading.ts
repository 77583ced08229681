import { InputError } from '#api';
import type { TableOptions, TableSchema } from '#data';
import { scorerOf } from '#predict/scorer.js';
import type { Scorer } from '#predict/scorer.js';
import { listNames } from '../table/features.js';
import type { Settings } from './params.js';

const MAX_CLASSES = 1000;
const LABELS = { classify: 'classes', regress: 'numbers' } as const;

export type Reading = Omit<TableOptions, 'files'>;

export function initScorer({ init }: Settings): Scorer | undefined {
  return init && scorerOf({ kind: 'gbt', result: init });
}

/** How the training rows are read. It leaves out what only the trees depend on, so that runs can share a plan. */
export function readingOf(params: Settings): Reading {
  const { columns, exclude, oneHot, text, dates, task } = params;
  const scorer = initScorer(params);
  if (!scorer) {
    const labels = task ? LABELS[task] : 'auto';
    return { ...sharedOptions(params), columns, exclude, oneHot, text, dates, labels, infer: true, codes: true };
  }
  if (task && task !== scorer.task) throw new InputError(`--init holds a model to ${scorer.task}; leave --task out`);
  const label = { name: params.label ?? 'label', classes: scorer.classes as string[] | undefined };
  return readingLike({ ...scorer.schema, label }, params);
}

/** How to read rows into the features and classes that `schema` has. */
export function readingLike(schema: TableSchema, params: Settings): Reading {
  return { ...sharedOptions(params), schema, labels: schema.label?.classes ? 'classes' : 'numbers' };
}

function sharedOptions(params: Settings): Reading {
  const { label, weight, naValues, dropMissing, format, separator, decimal, headerLine, indexBase } = params;
  return { label, weight, naValues, dropMissing, format, separator, decimal, headerLine, indexBase };
}

export function checkClasses({ label }: TableSchema): void {
  const classes = label?.classes;
  if (classes?.length === 0) throw new InputError('no row has a label; check --label');
  if (classes?.length === 1) {
    throw new InputError(`every row has the label ${listNames(classes)}, so there is nothing to learn; check --label`);
  }
  if (classes && classes.length > MAX_CLASSES) {
    const fix = 'if it is a quantity, add --task regress';
    throw new InputError(`the label has ${classes.length} classes, and gbt takes at most ${MAX_CLASSES}; ${fix}`);
  }
}
