import { expect, test } from 'vitest';
import { JobTimers } from '#engine/job-timers.js';
import { JobLoader } from '#worker/job-loader.js';

const module = 'file:///jobs/job.js';
const ALGORITHM = `[Symbol.for('imru.algorithm')]: '${module}'`;
const END_RUN = "[Symbol.for('imru.endRun')]: () => ended.push(1)";

function sourceOf(...marks: string[]) {
  const code = `const { defineJob, sum } = __imruRequire('imru');
    const ended = [];
    const parts = { module: '${module}', map: class { map() {} }, reduce: sum, update: class { update() {} } };
    __imruExport({ default: defineJob({ ...parts, [Symbol.for('ended')]: ended, ${marks.join()} }) });`;
  return { code, module, name: 'job' };
}

test('an algorithm keeps its module until other code runs, and hears of the end of each run', async () => {
  const jobs = new JobLoader(new JobTimers().functions);
  const first = await jobs.load(sourceOf(ALGORITHM, END_RUN));
  jobs.endRun();
  expect(first[Symbol.for('ended')]).toEqual([1]);
  expect(await jobs.load(sourceOf(ALGORITHM, END_RUN))).toBe(first);
  expect(await jobs.load(sourceOf(END_RUN, ALGORITHM))).not.toBe(first);
});

test.each([
  ["a user's job", []],
  ["a user's variant of an algorithm", ["[Symbol.for('imru.algorithm')]: 'file:///imru/ml/job.js'", END_RUN]],
  ['an algorithm of an older release', [ALGORITHM]],
])('%s is evaluated afresh', async (_, marks) => {
  const jobs = new JobLoader(new JobTimers().functions);
  expect(await jobs.load(sourceOf(...marks))).not.toBe(await jobs.load(sourceOf(...marks)));
});
