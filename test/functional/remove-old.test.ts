import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rounds, storeRun, storeWorkflow } from '../stored.js';
import { imru, scratch } from './harness.js';

const daysAgo = (days: number) => Date.now() - days * 86_400_000;

test('rm --older-than deletes what has been idle for that long, with its parts, and nothing else', async () => {
  const cwd = scratch();
  const createdAt = daysAgo(30);
  const store = (runId, idleDays, more = {}) =>
    storeRun(cwd, runId, { createdAt, events: rounds(1).map((it) => ({ ...it, time: daysAgo(idleDays) })), ...more });
  await store('old', 8);
  await store('resumed', 6);
  await store('running', 8, { status: 'running' });
  await store('orphan', 8, { parent: 'gone' });
  writeFileSync((await store('damaged', 8)).folder.file('run.json'), '{');
  for (const [runId, idleDays] of Object.entries({ stale: 8, fresh: 1 })) {
    const { add, release } = await storeWorkflow(cwd, runId, { createdAt, steps: [] });
    add({ type: 'ended', status: 'succeeded', time: daysAgo(idleDays) });
    release();
    await store(`${runId}-step`, 20, { parent: runId });
  }
  const left = () => readdirSync(join(cwd, '.imru/runs')).sort();
  const before = left();

  const foreseen = await imru(['rm', '--older-than', '7d', '--dry-run'], { cwd });
  expect([foreseen.stdout, left()]).toEqual(['old\norphan\nstale\n', before]);
  expect(foreseen.stderr).toBe('would delete 3 runs, and 1 of their trials and steps\n');
  expect((await imru(['rm', '--older-than', '168h'], { cwd })).stdout).toBe(foreseen.stdout);
  expect(left()).toEqual(['damaged', 'fresh', 'fresh-step', 'resumed', 'running']);
});

test.each(['', '--older-than 7', 'r --older-than 7d'])('rm %s is refused', async (words) => {
  const { code, stderr } = await imru(['rm', ...words.split(' ').filter(Boolean)]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--older-than')]);
});
