import { createRandom } from '#engine/random.js';
import type { Search, Trial } from '#store/workflow/records.js';
import { axesOf, gridPoint, pointAt } from './space.js';
import type { Point } from './space.js';
import { suggestByTpe } from './tpe.js';

/** The parameters of the trial after `trials`. Each has a random stream of its own, so a resume needs no other state. */
export function suggest(
  { algorithm, space, objective, seed }: Pick<Search, 'algorithm' | 'space' | 'objective' | 'seed'>,
  trials: readonly Pick<Trial, 'params' | 'status' | 'value'>[],
): Point {
  const axes = axesOf(space);
  if (algorithm === 'grid') return gridPoint(axes, trials.length);
  const random = createRandom(seed, trials.length, 0);
  if (algorithm === 'random')
    return pointAt(
      axes,
      axes.map(() => random()),
    );
  const history = trials.map(({ params, status, value }) => ({
    params,
    loss: status === 'succeeded' ? lossOf(value!, objective) : undefined,
  }));
  return suggestByTpe(axes, history, random);
}

/** A value such that lower is better. */
export function lossOf(value: number, { direction }: Search['objective']): number {
  return direction === 'minimize' ? value : -value;
}
