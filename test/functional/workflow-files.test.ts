// What is refused before anything runs. No evaluator starts here.
import { readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pipeline, sweep } from '#workflow';
import { openSource } from '#workflow/definition/source.js';
import { loadPipeline } from '#workflow/pipeline/load.js';
import { stampOf, whatChanged } from '#workflow/pipeline/stamp.js';
import { loadSweep } from '#workflow/sweep/load.js';
import { fixture, project } from './harness.js';

const job = readFileSync(fixture('bowl.js'), 'utf8');
const SWEEP = { job: './job.js', objective: '{ metric: loss }', space: '{ x: { min: 0, max: 1 } }', maxTrials: 2 };
const yaml = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => (value === undefined ? '' : `${name}: ${value as string}\n`))
    .join('');

async function refusalOf(start, text, options = {}) {
  const folder = project({ 'f.yaml': text, 'job.js': job, 'raw.csv': '', 'real/keep': '' });
  symlinkSync('real', join(folder, 'link'));
  const error = await start(join(folder, 'f.yaml'), { home: join(folder, 'store'), ...options }).catch((it) => it);
  expect(error.report.status).toBe('failed');
  expect(error.code).toMatch(/^BAD_/);
  expect(readdirSync(folder).sort()).toEqual(['f.yaml', 'job.js', 'link', 'raw.csv', 'real']);
  return error.message.replaceAll(folder, '.');
}

test.each([
  [{ maxTrial: 3 }, 'f.yaml:5: maxTrial: unknown field; the fields are job, params,'],
  [{ maxTrials: '2\nmaxTrials: 3' }, 'f.yaml:5: maxTrials: is given twice'],
  [{ space: undefined, steps: '{}' }, 'this is a pipeline; run it with `imru pipeline`'],
  [{ maxTrials: undefined }, 'maxTrials: is required'],
  [{ parallelTrials: 0 }, 'parallelTrials: must be a whole number of at least 1, not 0'],
  [{ objective: '{ direction: down }' }, 'objective.direction: must be minimize or maximize, not "down"'],
  [{ objective: '{' }, 'f.yaml is not valid YAML or JSON'],
  [{ space: '{ x: { min: 2, max: 1 } }' }, 'f.yaml:3: space.x.min: 2 is above max, 1; swap them'],
  [{ space: '{ x: { min: 0, max: 1, scale: log } }' }, 'space.x.min: must be above 0 on a log scale'],
  [{ space: '{ x: { min: 0.5, max: 4, type: int } }' }, 'space.x.min: must be a whole number'],
  [{ space: '{ x: { values: [] } }' }, 'space.x.values: must be a list of one value or more'],
  [{ space: '{ x: { values: [1], min: 0 } }' }, 'space.x.min: does not go with values'],
  [{ space: '{ x: { values: [1, 2, two, 3] } }' }, 'space.x: parameter "x" must be a number'],
  [{ space: '{ y: { values: [1] } }' }, 'space.y: unknown parameter "y"; the job takes x,'],
  [{ params: '{ rounds: many }' }, 'params.rounds: parameter "rounds" must be a number'],
  [{ params: '{ x: 1 }' }, 'space.x: is fixed in params too'],
  [{ job: './gone.ts' }, 'f.yaml:1: job: there is no file ./gone.ts'],
  [{ job: 'logistik' }, /job: there is no algorithm "logistik".*logistic/],
  [{ job: 'kmeans', space: '{ k: { min: 2, max: 9 } }' }, 'space.k: parameter "k": must be a whole number'],
  [{ job: 'linear', space: '{ file: { values: [raw.csv, no.csv] } }' }, 'space.file: there is no file'],
  [{ algorithm: 'grid' }, 'space.x: a grid cannot cover a continuous range; add steps'],
  [{ algorithm: 'grid', space: '{ x: { min: 1, max: 1e9, type: int } }' }, 'space: the grid has 1000000000 points'],
])('a sweep with %j', async (changes, message) => {
  expect(await refusalOf(sweep, yaml({ ...SWEEP, ...changes }))).toMatch(message);
});

test('a sweep whose export would overwrite its own file', async () => {
  const folder = project({ 'f.yaml': yaml(SWEEP), 'job.js': job });
  const file = join(folder, 'f.yaml');
  await expect(sweep(file, { csv: file, home: folder })).rejects.toThrow('--csv would overwrite the input');
});

const step = (rest) => `{ command: [x], ${rest} }`;

test.each([
  [{ a: '{ command: node a.js }' }, 'steps.a.command: must be a list of a program and its arguments'],
  [{ a: step('output: [o]') }, 'steps.a.output: unknown field'],
  [{ a: step('job: ./job.js') }, 'steps.a.job: does not go with command'],
  [{ a: step('out: o') }, 'steps.a.out: applies to a job or a sweep'],
  [{ a: '{ inputs: [raw.csv] }' }, 'steps.a: has nothing to do'],
  [{ '../a': step('') }, "cannot be a step's name"],
  [{ a: step('needs: [c]'), b: step('') }, 'steps.a.needs[0]: there is no step "c"; the steps are a, b'],
  [{ a: step('inputs: [raw.csv, no.csv]') }, 'steps.a.inputs[1]: there is no ./no.csv, and no step makes it'],
  [{ a: step('needs: [b], outputs: [o]'), b: step('inputs: [o]') }, 'cycle: a needs b, b reads o from a'],
  [{ a: step('inputs: [raw.csv], outputs: [raw.csv]') }, 'cycle: a reads raw.csv from a'],
  [{ a: step('outputs: [o]'), b: step('outputs: [./real/../o]') }, 'steps.b.outputs[0]: o is also an output of step a'],
  [{ a: step('outputs: [real/o]'), b: '{ job: ./job.js, out: link/o }' }, 'steps.b.out: link/o overlaps real/o'],
  [{ a: step('outputs: [d/]'), b: step('outputs: [d/o]') }, 'd/o overlaps d'],
  [{ a: '{ job: ./job.js, params: { y: 1 } }' }, 'steps.a.params.y: unknown parameter'],
  [{ a: step(''), b: '{ job: ./job.js, paramsFrom: a }' }, 'steps.b.paramsFrom: a is a command'],
  [{ a: '{ sweep: { job: ./job.js, space: {} } }' }, 'f.yaml:2: steps.a.sweep.objective: is required'],
  [{ a: '{ job: logistic, params: { file: no.csv } }' }, 'steps.a.params.file: there is no ./no.csv'],
])('a pipeline with %j', async (steps, message) => {
  expect(await refusalOf(pipeline, `steps:\n${yaml(steps).replace(/^(?=.)/gm, '  ')}`)).toMatch(message);
});

test('a restart of a step that is not there', async () => {
  expect(await refusalOf(pipeline, `steps: { a: ${step('')} }`, { restart: 'b' })).toMatch('there is no step "b"');
});

test('YAML with a BOM and CRLF, and JSON with tabs, give one sweep', async () => {
  const space = { x: { min: 1e-4, max: 1, scale: 'log' } };
  const folder = project({
    'job.js': job,
    'a.yaml': `\uFEFF${yaml({ ...SWEEP, space: '{ x: { min: 1e-4, max: 1, scale: log } }' }).replaceAll('\n', '\r\n')}`,
    'b.json': JSON.stringify({ ...SWEEP, objective: { metric: 'loss' }, space }, null, '\t'),
  });
  const [a, b] = await Promise.all(['a.yaml', 'b.json'].map((file) => loadSweep(openSource(file, folder))));
  expect(a.search.space).toEqual(space);
  expect(b.search).toEqual(a.search);
});

test('the same sweep in another folder, where it reads other files, is another definition', async () => {
  const text = yaml({ ...SWEEP, job: '../job.js' });
  const folder = project({ 'job.js': job, 'a/s.yaml': text, 'b/s.yaml': text });
  const { steps } = await loadPipeline(
    openSource({ steps: { a: { sweep: 'a/s.yaml' }, b: { sweep: 'b/s.yaml' } } }, folder),
  );
  const [a, b] = await Promise.all(steps.map((it) => stampOf(it, folder, new Map(), { home: '' })));
  expect(whatChanged(a, b)).toBe('its definition changed');
});

test("a command's words stay as they are written", async () => {
  const folder = project({
    'f.yaml': 'steps: { a: { command: [true, 1.10, 007, 1e-4, null, "a b"], env: { N: 1 } } }',
  });
  const [{ work }] = (await loadPipeline(openSource('f.yaml', folder))).steps;
  expect(work).toMatchObject({ command: ['true', '1.10', '007', '1e-4', 'null', 'a b'], env: { N: '1' } });
});
