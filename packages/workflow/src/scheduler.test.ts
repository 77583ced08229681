import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { EvaluatorPool, schedule } from './scheduler.js';

const { signal } = new AbortController();

test('schedule keeps to its limit, and outlasts a task that throws', async () => {
  const [errors, levels] = [[], []];
  let [given, running] = [0, 0];
  const task = (number) => async () => {
    levels.push(++running);
    for (let i = 0; i < number; i++) await setImmediate();
    running--;
    if (number === 2) throw new Error('two');
  };
  await schedule(
    3,
    () => (given < 6 ? task(++given) : undefined),
    (error) => errors.push(error.message),
  );
  expect({ levels, running, errors }).toEqual({ levels: [1, 2, 3, 3, 3, 3], running: 0, errors: ['two'] });
});

test.each([
  [8, 1, [8]],
  [8, 2, [4, 4]],
  [8, 3, [2, 3, 3]],
  [2, 2, [1, 1]],
])('%d evaluators are split %d ways as %j', async (size, ways, shares) => {
  const pool = new EvaluatorPool(size);
  const leases = await Promise.all(shares.map(() => pool.lease(ways, signal)));
  expect(leases.map(({ evaluators }) => evaluators)).toEqual(shares);
});

test('a run waits its turn, and gives it up when it is cancelled', async () => {
  const pool = new EvaluatorPool(1);
  const first = await pool.lease(3, signal);
  const quitter = new AbortController();
  const second = pool.lease(3, quitter.signal);
  let third;
  const granted = pool.lease(3, signal).then((lease) => (third = lease));
  quitter.abort();
  await expect(second).rejects.toMatchObject({ code: 'CANCELLED' });
  await setImmediate();
  expect(third).toBeUndefined();
  first.release();
  expect(await granted).toMatchObject({ evaluators: 1 });
});
