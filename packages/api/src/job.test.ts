import { expect, test } from 'vitest';
import * as otherCopy from '#api';
import { FatalError, InputError, defineJob, sum } from './index.js';

class Part {}
const valid = { module: 'file:///jobs/word%20count.v2.ts', map: Part, reduce: sum, update: Part };

test('a job is named after its file, and has 8 partitions', () => {
  expect(defineJob(valid)).toMatchObject({ name: 'word count.v2', partitions: 8 });
});

test("a module's path stands for its URL", () => {
  expect(defineJob({ ...valid, module: '/jobs/100% a#1.cjs' })).toMatchObject({
    module: 'file:///jobs/100%25%20a%231.cjs',
    name: '100% a#1',
  });
});

test.each([
  [{ mapper: Part }, '"mapper" is not part of a job'],
  [{ module: 'jobs/a.ts' }, 'set `module: import.meta.url`'],
  [{ params: [1] }, '`params` must be an object of defaults or a Standard Schema'],
  [{ partitions: 0.5 }, '`partitions` must be a whole number above 0'],
  [{ concurrency: 0 }, '`concurrency` must be a whole number above 0'],
  [{ balance: 'yes' }, '`balance` must be true or false'],
  [{ map: () => 1 }, '`map` must be a class'],
  [{ update: new Part() }, '`update` must be a class'],
  [{ data: [1, 2] }, '`data` must be a class'],
  [{ reduce: { loss: 'sum' } }, '`reduce` must be sum'],
  [{ external: 'sharp' }, '`external` must be a list'],
])('defineJob refuses %o', (change, message) => {
  expect(() => defineJob({ ...valid, ...change })).toThrow(message);
});

test('errors are recognised across copies of imru, and subclasses stay distinct', () => {
  class Own extends FatalError {}
  expect(otherCopy.FatalError).not.toBe(FatalError);
  expect(new otherCopy.InputError('x')).toBeInstanceOf(FatalError);
  expect(new Own('x')).toBeInstanceOf(otherCopy.FatalError);
  expect(new FatalError('x')).not.toBeInstanceOf(InputError);
  expect(new FatalError('x')).not.toBeInstanceOf(Own);
});
