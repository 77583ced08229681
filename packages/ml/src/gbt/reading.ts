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

export function labelKind({ task }: Settings): TableOptions['labels'] {
  return task ? LABELS[task] : 'auto';
}

/** The features and classes of the model to start from, if there is one. */
export function initSchema(params: Settings, name = 'label'): TableSchema | undefined {
  const scorer = initScorer(params);
  if (!scorer) return undefined;
  if (params.task && params.task !== scorer.task) {
    throw new InputError(`--init holds a model to ${scorer.task}; leave --task out`);
  }
  return { ...scorer.schema, label: { name, classes: scorer.classes as string[] | undefined } };
}

/** How the training files are read. It leaves out what only the trees depend on, so that runs can share a plan. */
export function readingOf(params: Settings): Reading {
  const { columns, exclude, oneHot, text, dates } = params;
  const given = initSchema(params, params.label);
  if (given) return readingLike(given, params);
  const choice = { columns, exclude, oneHot, text, dates, labels: labelKind(params), infer: true, codes: true };
  return { ...sharedOptions(params), ...choice };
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
