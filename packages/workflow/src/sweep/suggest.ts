import { assert } from '#api/assert.js';
import { createRandom } from '#engine/random.js';
import type { Search, Trial } from '#store/workflow/records.js';
import { axesOf, gridPoint, gridSize, keyOf, pointAt } from './space.js';
import type { Axis, Point } from './space.js';
import { suggestByTpe } from './tpe.js';

type Tried = Pick<Trial, 'params' | 'status' | 'value'>;

const MAX_DRAWS = 100;

/**
 * The parameters of the trial after `trials`, which none of them had: a run would only give the same bits again. Each
 * trial has a random stream of its own, so a resume needs no other state.
 */
export function suggest(
  { algorithm, space, objective, seed }: Pick<Search, 'algorithm' | 'space' | 'objective' | 'seed'>,
  trials: readonly Tried[],
): Point {
  const axes = axesOf(space);
  if (algorithm === 'grid') return gridPoint(axes, trials.length);
  const random = createRandom(seed, trials.length, 0);
  const tried = keysOf(axes, trials);
  const isNew = (point: Point): boolean => !tried.has(keyOf(axes, point));
  const history = trials.map(({ params, status, value }) => ({
    params,
    loss: status === 'succeeded' ? lossOf(value!, objective) : undefined,
  }));
  return (algorithm === 'tpe' ? suggestByTpe(axes, history, random, isNew) : undefined) ?? drawNew(axes, random, isNew);
}

/** How many trials the space has room for. A sweep that an earlier release began may have repeated points. */
export function roomOf({ space }: Pick<Search, 'space'>, trials: readonly Tried[]): number {
  const axes = axesOf(space);
  return gridSize(axes) + trials.length - keysOf(axes, trials).size;
}

function keysOf(axes: readonly Axis[], trials: readonly Tried[]): Set<string> {
  return new Set(trials.map(({ params }) => keyOf(axes, params)));
}

function drawNew(axes: readonly Axis[], random: () => number, isNew: (point: Point) => boolean): Point {
  const size = gridSize(axes);
  for (let draws = 1; ; draws++) {
    const point = pointAt(
      axes,
      axes.map(() => random()),
    );
    if (isNew(point) || (draws === MAX_DRAWS && size === Infinity)) return point;
    if (draws === MAX_DRAWS) break;
  }
  // The last free points of a space are too unlikely to draw, so it walks the grid from a random place.
  const start = Math.floor(random() * size);
  for (let step = 0; ; step++) {
    assert(step < size, 'a point of the space to be untried');
    const point = gridPoint(axes, (start + step) % size);
    if (isNew(point)) return point;
  }
}

/** A value such that lower is better. */
export function lossOf(value: number, { direction }: Search['objective']): number {
  return direction === 'minimize' ? value : -value;
}
