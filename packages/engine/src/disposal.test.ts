import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { defineJob, done, next, sum } from '#api';
import { runTrials } from './check/check.js';
import { DISPOSE_LIMIT_MS, limitDisposals } from './disposal.js';
import { runInProcess } from './in-process.js';
import { createLogger } from './logging.js';
import { makePlan } from './plan.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

/** `hung` is called by each dispose(), none of which settles. */
function hangingJob(hung: () => void) {
  class Part {
    plan() {
      return [1, 2, 3];
    }
    load = ({ descriptor }) => descriptor;
    map = (_, { data }) => data;
    initialize = () => next(0);
    update = (total) => done(total);
    dispose = () => new Promise(hung);
  }
  return defineJob({ module: import.meta.url, data: Part, map: Part, reduce: sum, update: Part });
}

const passTheLimit = () => queueMicrotask(() => vi.advanceTimersByTime(DISPOSE_LIMIT_MS));

test('runInProcess outlasts a dispose() that never settles, in the plan too, and still calls the others', async () => {
  const hung = vi.fn(passTheLimit);
  const warnings = [];
  const onEvent = (event) => event.level === 'warn' && warnings.push(event.message);
  expect(await runInProcess(hangingJob(hung), { onEvent })).toMatchObject({ status: 'succeeded', result: 6 });
  expect(hung).toHaveBeenCalledTimes(1 + 3 + 3 + 1);
  expect(warnings).toEqual(Array(2).fill(expect.stringContaining('dispose() took over 5000 ms')));
});

test('the trials of a check wait for it once', async () => {
  const job = hangingJob(passTheLimit);
  const [logger, warn] = [createLogger(() => {}), vi.fn()];
  const plan = await makePlan(job, {}, logger);
  const subject = { importJob: async () => job, plan, logger, disposing: limitDisposals(warn) };
  const { finding, error, finished } = await runTrials(subject, { rounds: 2, locate: () => undefined });
  expect([finding, error, finished, warn.mock.calls.length]).toEqual([undefined, undefined, true, 1]);
});

test('one that returns or throws in time leaves no timer to hold the process', async () => {
  const disposing = limitDisposals(() => {});
  await disposing(() => Promise.resolve());
  await expect(disposing(() => Promise.reject(new Error('closed')))).rejects.toThrow('closed');
  await Promise.resolve();
  expect(vi.getTimerCount()).toBe(0);
});
