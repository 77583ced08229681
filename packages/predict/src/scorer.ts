import { InputError } from '#api/errors.js';
import { kindOf, problemOf } from './check.js';
import type { Label, Scorer } from './kinds/kind.js';
import { bestOf, probabilitiesOf } from './probabilities.js';

export type { Scorer };

/** For a loaded model, or for a run's result. */
export function scorerOf({ kind, result, schema }: { kind: string; result: object; schema?: unknown }): Scorer {
  const problem = problemOf(kind, result, schema);
  if (problem) throw new InputError(`this is not a usable model: ${problem}`);
  const found = kindOf(kind)!;
  if ('scorer' in found) return found.scorer(result, schema);
  throw new InputError(`a ${kind} model looks up names, and does not score the rows of a table`);
}

/** What raw scores say of each row. `probabilities` has a number for each class, row after row. */
export function decide(
  { task, classes, outputs }: Scorer,
  scores: Float64Array,
  where: (row: number) => string,
): { predictions: Label[]; probabilities?: Float64Array } {
  const probabilities = classes && probabilitiesOf(scores, outputs);
  const predictions: Label[] = [];
  for (let row = 0; row < scores.length / outputs; row++) {
    for (let k = 0; k < outputs; k++) {
      if (Number.isNaN(scores[row * outputs + k])) throw new InputError(`${where(row)} has numbers too large to score`);
    }
    if (probabilities) predictions.push(classes[bestOf(probabilities, row * classes.length, classes.length, 1)]!);
    else predictions.push(task === 'cluster' ? bestOf(scores, row * outputs, outputs, -1) : scores[row]!);
  }
  return { predictions, probabilities };
}
