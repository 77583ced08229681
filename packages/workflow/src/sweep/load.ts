import { z } from 'zod';
import type { Job } from '#api/job.js';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import { MAX_PARTITIONS } from '#engine/plan.js';
import type { Choice, Dimension, Search } from '#store/workflow/records.js';
import { checkParams, loadJob } from '../definition/job.js';
import { refuse } from '../definition/source.js';
import type { Source } from '../definition/source.js';
import { fields, job, mustBe, oneOf, params, seed, text, validate, whole } from '../definition/validate.js';
import { axesOf, gridSize, pointAt } from './space.js';
import type { Point } from './space.js';

export interface LoadedSweep {
  source: Source;
  job: PreparedJob;
  search: Search;
}

const MAX_GRID = 10_000;
const number = z.number(mustBe('a number'));
const json = z.json();
const choice = z.custom<Choice>((value) => json.safeParse(value).success, mustBe('a JSON value'));

const DIMENSION = fields({
  min: number.optional(),
  max: number.optional(),
  scale: oneOf('linear', 'log').optional(),
  type: oneOf('float', 'int').optional(),
  steps: whole(2, MAX_GRID).optional(),
  values: z.array(choice, mustBe('a list of one value or more')).min(1).optional(),
});

const SWEEP = fields({
  job,
  params,
  objective: fields({
    metric: text('the name of a metric that the job reports'),
    direction: oneOf('minimize', 'maximize').default('minimize'),
    goal: number.optional(),
  }),
  algorithm: oneOf('grid', 'random', 'tpe').default('tpe'),
  space: z.record(z.string(), DIMENSION, mustBe('a record, such as { rate: { min: 0, max: 1 } }')),
  maxTrials: whole(1).optional(),
  parallelTrials: whole(1).default(1),
  maxFailedTrials: whole(0).optional(),
  earlyStopping: oneOf('median', 'halving').optional(),
  seed: seed.default(0),
  partitions: whole(1, MAX_PARTITIONS).optional(),
  runSeed: seed.optional(),
});

/** Checks all that can be checked of a sweep before it runs, and bundles its job. */
export async function loadSweep(source: Source): Promise<LoadedSweep> {
  const { job: given, ...definition } = validate(source, SWEEP, { kind: 'pipeline', field: 'steps', own: 'space' });
  const { algorithm } = definition;
  const fixed = definition.params ?? {};
  const entries = Object.entries(definition.space);
  if (entries.length === 0) throw refuse(source, ['space'], 'is empty; name a parameter to search');
  const space = Object.fromEntries(entries.map(([name, it]) => [name, checkDimension(source, name, it)]));
  const both = Object.keys(space).find((name) => Object.hasOwn(fixed, name));
  if (both) throw refuse(source, ['space', both], 'is fixed in params too; keep one');

  const maxTrials = definition.maxTrials ?? Infinity;
  if (algorithm === 'grid') checkGrid(source, space);
  else if (maxTrials === Infinity)
    throw refuse(source, ['maxTrials'], `is required with ${algorithm}; give the most trials to run`);
  const search = { ...definition, params: fixed, space, maxTrials };
  if (algorithm === 'grid') search.maxTrials = Math.min(maxTrials, gridSize(axesOf(space)));
  const prepared = await loadJob(source, given);
  await checkSpace(source, prepared.job, search);
  return { source, job: prepared, search };
}

function checkDimension(source: Source, name: string, given: z.output<typeof DIMENSION>): Dimension {
  const bad = (field: string, problem: string) => refuse(source, ['space', name, field], problem);
  const { values, ...range } = given;
  if (values) {
    const [stray] = Object.entries(range).find(([, value]) => value !== undefined) ?? [];
    if (stray) throw bad(stray, 'does not go with values; give a list of values, or a range');
    const keys = values.map((value) => JSON.stringify(value));
    const twice = keys.find((key, i) => keys.indexOf(key) < i);
    if (twice) throw bad('values', `has ${twice} twice; keep one`);
    return { values };
  }
  const { min, max, scale, type } = range;
  if (min === undefined || max === undefined) {
    throw bad(min === undefined ? 'min' : 'max', 'is required; give min and max, or a list of values');
  }
  if (min > max) throw bad('min', `${min} is above max, ${max}; swap them`);
  if (scale === 'log' && min <= 0)
    throw bad('min', `must be above 0 on a log scale, not ${min}; raise it, or drop scale`);
  const fraction = type === 'int' && (['min', 'max'] as const).find((end) => !Number.isSafeInteger(range[end]));
  if (fraction) throw bad(fraction, `must be a whole number with type int, not ${range[fraction]}`);
  return { ...range, min, max };
}

function checkGrid(source: Source, space: Search['space']): void {
  const axes = axesOf(space);
  const endless = axes.find(({ size }) => size === Infinity);
  if (endless) {
    const fix = 'add steps: N for N evenly spaced points, list its values, or use random or tpe';
    throw refuse(source, ['space', endless.name], `a grid cannot cover a continuous range; ${fix}`);
  }
  if (gridSize(axes) <= MAX_GRID) return;
  const problem = `the grid has ${axes.map(({ size }) => size).join(' × ')} points, and at most ${MAX_GRID} are allowed`;
  throw refuse(source, ['space'], `${problem}; thin it with steps, or use random or tpe`);
}

/** A point off the middle, so that a range of reals gives no whole number. */
export function typicalPoint({ space }: Pick<Search, 'space'>): Point {
  const axes = axesOf(space);
  return pointAt(
    axes,
    axes.map(() => Math.SQRT1_2),
  );
}

/** Tries each listed value, and both ends of each range, on the job's parameters. */
async function checkSpace(source: Source, job: Job, search: Search): Promise<void> {
  const { space } = search;
  const typical = { ...search.params, ...typicalPoint(search) };
  const fieldOf = (name: string) => [Object.hasOwn(space, name) ? 'space' : 'params', name];
  await checkParams(source, job, typical, fieldOf);
  for (const [name, dimension] of Object.entries(space)) {
    for (const value of 'values' in dimension ? dimension.values : [dimension.min, dimension.max]) {
      await checkParams(source, job, { ...typical, [name]: value }, () => ['space', name]);
    }
  }
}
