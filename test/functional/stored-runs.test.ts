import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loggedEvents, root, scratch } from './harness.js';
import { startResume } from './watched-run.js';

// The folder stands for the runs that users have on disk, so it is never made again: a change that fails this test needs
// a new format version. Its driver was killed after round 5, and its job adds 30 to a total in each of 20 rounds.
test('an interrupted run of format 1 resumes', async () => {
  const cwd = scratch();
  cpSync(join(root, 'test/functional/stored-runs/format-1'), join(cwd, '.imru/runs/r'), { recursive: true });
  const resumed = startResume(cwd, { allowMixedPlatforms: true });
  const { result, error } = await resumed.report;
  const rounds = Array.from({ length: 20 }, (_, i) => i + 1);
  expect(error).toBeUndefined();
  expect(result).toEqual(new Map(rounds.map((round) => [round, BigInt(30 * round)])));
  expect(resumed.all('attempt')).toMatchObject([{ attempt: 1, afterRound: 4, counts: { lostTasks: 4 } }]);
  const totals = loggedEvents(cwd, 'r').flatMap(({ metrics }) => metrics?.total ?? []);
  expect(totals).toEqual(rounds.map((round) => 30 * round));
});
