import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { imru, scratch, start, startImru } from '../functional/harness.js';
import { mischief, startResume, startRun } from '../functional/watched-run.js';
import { COUNTS, EPOCH, rounds, storeRun } from '../stored.js';
import { factOf, openDashboard, openPage } from './harness.js';

async function expectBlamed(page, sentence: RegExp, partition: string) {
  await page.locator('.notice').getByText(sentence).waitFor();
  await page.getByRole('link', { name: 'Timeline', exact: true }).click();
  await page.locator('.verdict').getByText(sentence).waitFor();
  const first = page.getByRole('table', { name: 'Outliers' }).locator('tbody tr').first().locator('td');
  expect((await first.allTextContents()).slice(0, 2)).toEqual(['map', partition]);
}

test.each(['pace', 'spin'])('a partition that hangs in round 3 (%s) is named, and heads the outliers', async (act) => {
  const env = mischief({ at: 'map', task: 5, round: 3, act, ms: 600_000 });
  const run = startRun('walk.js', { partitions: 8, env });
  await run.nth('round');
  const { page } = await openDashboard(run.cwd, '/runs/r');
  await expectBlamed(page, /partition 5 has spent [\d.]+ s in round 3 without finishing/, 'partition 5');
});

test('a partition that stalls in six rounds of a hundred is named, and heads the outliers', async () => {
  const stalls = [5, 20, 41, 60, 77, 93].map((round) => ({ at: 'map', task: 2, round, act: 'pace', ms: 800 }));
  const run = startRun('walk.js', { partitions: 8, params: { rounds: 100 }, env: mischief(...stalls) });
  await run.report;
  const { page } = await openDashboard(run.cwd, '/runs/r');
  await expectBlamed(page, /partition 2 stalls for up to [\d.]+ m?s in 6 rounds/, 'partition 2');
});

test('after the retries are used up and a resume succeeds, every page tells the same story', async () => {
  const env = mischief({ at: 'map', task: 1, round: 4, act: 'exit' });
  const { cwd, report } = startRun('walk.js', { maxRetries: 1, env });
  expect((await report).error.code).toBe('RETRIES_EXHAUSTED');
  const { page } = await openDashboard(cwd, '/runs/r/failures');
  await page.getByText('No attempt followed.').waitFor();
  const failedAt = Date.now();
  await sleep(1000);
  const pauseMs = Date.now() - failedAt;
  expect((await startResume(cwd, { evaluators: 1 }).report).status).toBe('succeeded');

  await page.getByText(/Attempt 2 went on from round \d+: [\d.]+ m?s lost/).waitFor();
  expect([await page.getByText('No attempt followed').count(), await factOf(page, 'Recoveries')]).toEqual([0, '2']);
  await page.getByRole('link', { name: 'Overview' }).click();
  await expect.poll(() => factOf(page, 'Attempts')).toBe('3');
  expect([await factOf(page, 'Failures'), await factOf(page, 'Recoveries')]).toEqual(['2', '2']);
  expect(await page.locator('.notice').textContent()).not.toMatch(/One recovery/);
  await page.getByRole('link', { name: 'Configuration' }).click();
  await expect.poll(() => factOf(page, '--evaluators')).toBe('1 (since a resume; at first 2)');

  const endedAt = Date.now();
  const { durationMs, createdAt, failures } = (await imru(['status', 'r', '--json'], { cwd })).report;
  expect([failures, durationMs <= endedAt - createdAt - pauseMs]).toEqual([2, true]);
});

test('the time lost grows while rounds are being redone', async () => {
  const cwd = scratch();
  const env = mischief(
    { at: 'map', task: 1, round: 6, attempt: 0, act: 'exit' },
    { at: 'map', attempt: 1, round: 2, act: 'wait', file: join(cwd, 'gate') },
  );
  const run = startRun('walk-with-momentum.js', { cwd, env, checkpointIntervalMs: 600_000 });
  await run.nth('attempt', 1);
  const { page } = await openDashboard(cwd, '/runs/r/failures');
  await page.getByText(/lost so far, with 5 finished rounds to redo/).waitFor();
  const first = await factOf(page, 'Time lost');
  expect(first).toMatch(/^[1-9].* so far$/);
  await expect.poll(() => factOf(page, 'Time lost')).not.toBe(first);
  writeFileSync(join(cwd, 'gate'), '');
  await page.getByText(/ s lost, 5 finished rounds redone/).waitFor();
});

test("an older folder's duration leaves out the day before its resume, and its configuration has the new count", async () => {
  const cwd = scratch();
  const day = EPOCH + 86_400_000;
  const events = [
    { type: 'started', evaluators: 4 },
    ...rounds(100),
    { type: 'started', evaluators: 2, resumed: true, time: day },
    { type: 'ended', counts: { ...COUNTS, attempts: 2 }, time: day + 500 },
  ];
  await storeRun(cwd, 'r', { events, settings: { evaluators: 4 } });
  const { page } = await openDashboard(cwd);
  await page.getByRole('cell', { name: '1.5 s' }).click();
  await expect.poll(() => factOf(page, 'Duration')).toBe('1.5 s');
  await page.getByRole('link', { name: 'Configuration' }).click();
  await expect.poll(() => factOf(page, '--evaluators')).toBe('2 (since a resume; at first 4)');
  expect((await imru(['runs'], { cwd })).stdout).toContain(' 1.5 s ');
});

test('the command to go on works when it is pasted into a shell, for a store with any name', async () => {
  const home = join(scratch(), "Ann's runs");
  const run = startRun('walk.js', {
    home,
    evaluators: 1,
    env: mischief({ at: 'update', round: 3, act: 'pace', ms: 600_000 }),
  });
  await run.nth('round');
  await run.cancel();
  const ui = startImru(['ui', 'r'], { env: { IMRU_HOME: home } });
  await ui.printed(/#\/runs\/r\n/);
  const { page } = await openPage(ui.output.stdout.trim());
  const pasted = start('sh', ['-c', await page.locator('.notice .command').textContent()], { cwd: ui.cwd });
  expect(await pasted.ended).toMatchObject({ code: 0 });
  await page.locator('.heading .status').getByText('succeeded').waitFor();
  await page.close();
});
