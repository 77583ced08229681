// Each partition measures its rows, `mergeMeasures` reduces them, and the update function draws the verdict.
import { InputError } from '#api';
import type { Label } from '../table/features.js';
import { judgeClasses, mergeClassMeasures } from './classes.js';
import type { ClassMeasure } from './classes.js';
import { totalOf } from './exact-sum.js';
import { judgeNumbers, mergeNumberMeasures } from './numbers.js';
import type { NumberMeasure } from './numbers.js';
import type { Verdict } from './verdict.js';

export { measureClasses } from './classes.js';
export { measureNumbers } from './numbers.js';
export { doneJudged, validationMetrics } from './verdict.js';
export type { Verdict } from './verdict.js';

/** One that is `brief` sorts nothing, so its verdict has no AUC, average precision, MAE of the baseline or points to draw. */
export type Measure = ClassMeasure | NumberMeasure;

export function mergeMeasures(left: Measure, right: Measure): Measure {
  return left.kind === 'classes'
    ? mergeClassMeasures(left, right as ClassMeasure)
    : mergeNumberMeasures(left, right as NumberMeasure);
}

/** `classes` are the model's. */
export function verdictOf(measure: Measure, classes: readonly Label[] = []): Verdict {
  const verdict = measure.kind === 'classes' ? judgeClasses(measure, classes) : judgeNumbers(measure);
  if (totalOf(measure.weight) > 0) return verdict;
  throw new InputError('no held-out row has a weight above 0, so there is nothing to judge the model on');
}
