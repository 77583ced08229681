import { expect, test } from 'vitest';
import { InputError, JobFailedError, concat, defineJob, done, next } from '#api';
import { runInProcess } from './in-process.js';

function classOf(methods) {
  class Part {}
  Object.assign(Part.prototype, methods);
  return Part;
}

function jobOf({ data, map, update, ...rest } = {}) {
  return defineJob({
    module: import.meta.url,
    partitions: 2,
    reduce: concat,
    data: data && classOf(data),
    map: classOf({ map: (_, { partition }) => [partition.index], ...map }),
    update: classOf({ initialize: () => next([0]), update: (total) => done(total), ...update }),
    ...rest,
  });
}

test('a plan sets the partitions, data is loaded once, and everything is disposed of', async () => {
  const calls = [];
  const note = (name) => () => void calls.push(name);
  const job = jobOf({
    params: { prefix: 'file' },
    data: {
      plan: ({ params, partitions }) => Array.from({ length: partitions + 1 }, (_, i) => params.prefix + i),
      load: async ({ descriptor }) => (calls.push('load'), descriptor.toUpperCase()),
      dispose: note('loader'),
    },
    map: { map: async (_, { data, round, partitions }) => [`${data}/${partitions}@${round}`], dispose: note('mapper') },
    update: { update: (total, { round }) => (round < 2 ? next(0) : done(total)), dispose: note('update') },
  });
  expect(await runInProcess(job, { partitions: 1 })).toMatchObject({
    status: 'succeeded',
    rounds: 2,
    result: ['FILE0/2@2', 'FILE1/2@2'],
    counts: { attempts: 1, startedTasks: 3, completedTasks: 3, failedTasks: 0 },
  });
  expect(calls).toEqual(['loader', 'load', 'load', 'update', 'mapper', 'loader', 'mapper', 'loader']);
});

test('an omitted state is kept with its changes, and events carry what each round reported', async () => {
  const events = [];
  const update = {
    initialize: () => next(0, { state: [] }),
    update(_, { round, state }) {
      state.push(round);
      return round < 3 ? next(0, { result: state }) : done(state, { metrics: { round } });
    },
  };
  const { result } = await runInProcess(jobOf({ update }), { onEvent: (event) => events.push(event) });
  expect(result).toEqual([1, 2, 3]);
  expect(events).toMatchObject([{ round: 1, result: [1] }, { result: [1, 2] }, { metrics: { round: 3 } }]);
});

test('initialize may finish the job, and a round with no output has an undefined total', async () => {
  const early = jobOf({ update: { initialize: () => done('early') } });
  expect(await runInProcess(early)).toMatchObject({ rounds: 0, result: 'early' });
  const silent = jobOf({ map: { map: () => undefined }, update: { update: (total) => done([total]) } });
  expect((await runInProcess(silent)).result).toStrictEqual([undefined]);
});

test('random follows the seed and the partition', async () => {
  const job = jobOf({ map: { map: (_, { random }) => [random(), random()] } });
  const [unset, zero, one] = await Promise.all([undefined, 0, 1].map((seed) => runInProcess(job, { seed })));
  expect(unset.result).toEqual(zero.result);
  expect(new Set([...zero.result, ...one.result]).size).toBe(8);
});

test('a timer can cancel a job that never ends', async () => {
  const endless = jobOf({ update: { update: () => next(0) } });
  const error = await runInProcess(endless, { signal: AbortSignal.timeout(1) }).catch((it) => it);
  expect(error.report).toMatchObject({ status: 'cancelled', error: { code: 'CANCELLED' }, counts: { failedTasks: 0 } });
});

const throwing = (error) => () => Promise.reject(error);

test("the job's exception is the cause of the rejection", async () => {
  const cause = new RangeError('own');
  const error = await runInProcess(jobOf({ map: { map: throwing(cause) } })).catch((it) => it);
  expect(error).toBeInstanceOf(JobFailedError);
  expect(error.cause).toBe(cause);
  expect(error.message).toBe('partition 0 threw RangeError: own');
  expect(error.report.counts).toMatchObject({ startedTasks: 3, completedTasks: 2, failedTasks: 1 });
});

test.each([
  ['INPUT_MUTATED', 'map() changed its input', { map: { map: (input) => [input.pop()] } }],
  ['BAD_JOB', 'needs both snapshot() and restore()', { map: { snapshot: () => 0 } }],
  ['BAD_JOB', 'update() returned an array of 2; return next(input)', { update: { update: (total) => total } }],
  ['BAD_JOB', 'next() has no option "best"', { update: { initialize: () => next(0, { best: 1 }) } }],
  ['BAD_JOB', 'plan() must return an array', { data: { plan: () => 3, load() {} } }],
  ['BAD_VALUE', 'metrics.loss is a string', { update: { update: () => done(0, { metrics: { loss: '1' } }) } }],
  ['BAD_VALUE', 'state.f is a function', { update: { initialize: () => next(0, { state: { f() {} } }) } }],
  ['BAD_INPUT', 'no rows', { data: { load: throwing(new InputError('no rows')) } }],
])('fails with %s: %s', async (code, message, parts) => {
  await expect(runInProcess(jobOf(parts))).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
});

test('a path is refused in place of a job', async () => {
  await expect(runInProcess('job.ts')).rejects.toThrow('runInProcess takes what defineJob returns, not a string');
});

test('a plan has a seeded random stream, and may change its own params', async () => {
  const plan = ({ params, random }) => params.files.sort().map((file) => [file, random()]);
  const data = { plan, load: ({ descriptor }, { params }) => [...descriptor, params.files[0]] };
  const job = jobOf({ params: { files: ['b', 'a'] }, data, map: { map: (_, context) => [context.data] } });
  const [first, again, other] = await Promise.all([0, 0, 1].map((seed) => runInProcess(job, { seed })));
  expect(first.result[0]).toEqual(['a', expect.any(Number), 'b']);
  expect(again.result).toEqual(first.result);
  expect(other.result).not.toEqual(first.result);
});
