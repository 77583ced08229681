import { expect, test } from 'vitest';
import { createEventLogger } from '#engine/logging.js';
import { rehearse } from './rehearsal.js';

test("a rehearsal runs to its end with none of the job's code, and leaves no message, mark or timer", async () => {
  const leaks = [];
  const timers = new Set();
  const leak = (name) => () => void leaks.push(name);
  const ports = {
    ...Object.fromEntries(
      ['tell', 'connect', 'enter', 'loadJob', 'disposing', 'openFiles'].map((it) => [it, leak(it)]),
    ),
    logger: createEventLogger(leak('log')),
    mark: new Float64Array(4),
    holdBytes: 0,
    now: () => performance.now(),
    after: (_, callback) => (timers.add(callback), () => timers.delete(callback)),
    breathe: async () => {},
  };
  await rehearse(ports, {
    type: 'setup',
    run: 0,
    cwd: '/',
    last: true,
    job: { code: 'throw 1', module: import.meta.url, name: 'job' },
    seed: 0,
    inMemory: false,
    chunkBytes: 8,
    trace: { intervalMs: 500, batchSpans: 64, grainMs: 0.1 },
  });
  expect([leaks, timers.size, [...ports.mark]]).toEqual([[], 0, [0, 0, 0, 0]]);
});
