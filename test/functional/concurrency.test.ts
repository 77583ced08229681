import { expect, test, vi } from 'vitest';
import { run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { scratch } from './harness.js';
import waiters from './jobs/waiters.js';

test('maps that finish out of order give the same bits, also after a kill, and keep their own lines', async () => {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  const alone = await runInProcess(waiters, { params: { together: false } });
  const lines = [];
  const report = await run(waiters, {
    home: scratch(),
    evaluators: 1,
    checkpointIntervalMs: 0,
    fault: ['kill:task=5,at=reduce,call=5'],
    onEvent: (event) => event.type === 'log' && lines.push(event),
  });
  expect(report).toMatchObject({ resultHash: alone.resultHash, counts: { attempts: 2 } });
  expect(lines.slice(0, 8).map(({ task, message }) => [task, message])).toEqual(
    [3, 2, 1, 0, 7, 6, 5, 4].map((index) => [index, `from ${index}`]),
  );
});

test.each([
  ['throw', 'partition 2 threw'],
  ['exit', 'partition 2 killed its evaluator'],
  ['kill', 'partition 2 killed its evaluator'],
  ['hang', 'partition 2 hung'],
])('of the maps under way, the one that does %s is blamed', async (act, blame) => {
  const roundTimeoutMs = act === 'hang' ? 1000 : undefined;
  const options = { home: scratch(), params: { act }, partitions: 4, evaluators: 1, roundTimeoutMs };
  const cancel = new AbortController();
  const blamed = [];
  const onEvent = (event) => {
    if (event.type !== 'failure' || event.kind === 'timeout' || event.kind === 'link') return;
    blamed.push(event.message);
    cancel.abort();
  };
  await expect(run(waiters, { ...options, signal: cancel.signal, onEvent })).rejects.toThrow('cancelled');
  expect(blamed).toEqual([expect.stringContaining(blame)]);
});
