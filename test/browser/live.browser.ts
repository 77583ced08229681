import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLimit } from '#dashboard/timeline/view.js';
import { runInProcess } from '#engine/testing.js';
import { RunFolder } from '#store/run-folder.js';
import { scratch, startImru } from '../functional/harness.js';
import walk from '../functional/jobs/walk.js';
import { PACE, mischief, startRun } from '../functional/watched-run.js';
import { columnOf, factOf, openDashboard, openPage } from './harness.js';

test('a live run with a kill and a slow partition, watched through `imru ui`', async () => {
  const cwd = scratch();
  const gates = [join(cwd, 'first'), join(cwd, 'second')];
  const env = mischief(
    { at: 'map', task: 5, act: 'pace', ms: 150 },
    { at: 'update', round: 4, act: 'wait', file: gates[0] },
    { at: 'update', round: 10, act: 'wait', file: gates[1] },
  );
  const run = startRun('walk.js', { cwd, env, partitions: 8, fault: 'kill:task=1,at=map,call=6' });
  await run.nth('started');
  const ui = startImru(['ui', 'r'], { cwd });
  await ui.printed(/#\/runs\/r\n/);
  const { page } = await openPage(ui.output.stdout.trim());
  const status = () => page.locator('.heading .status').textContent();

  await expect.poll(() => factOf(page, 'Rounds')).toBe('3');
  expect([await status(), await factOf(page, 'Failures')]).toEqual(['running', '0']);
  await page.getByRole('img', { name: 'distance by round' }).waitFor();
  expect(await page.locator('.chart-key .mark').count()).toBe(0);

  writeFileSync(gates[0], '');
  await expect.poll(() => factOf(page, 'Rounds')).toBe('9');
  await page.locator('.chart-key .mark').first().waitFor();
  expect(await columnOf(page, 'Evaluators', 3)).toContain('partitions 0–3 lost');

  await page.getByRole('link', { name: 'Failures' }).click();
  await page.getByRole('heading', { name: 'Attempt 0, after round 5' }).waitFor();
  await page.getByText('SIGKILL').waitFor();
  await page.getByText(/Attempt 1 went on from round 6: [\d.]+ m?s lost, 0 finished rounds redone/).waitFor();

  await page.getByRole('link', { name: 'Timeline', exact: true }).click();
  await page
    .getByRole('table', { name: 'Outliers' })
    .getByRole('row', { name: /^map partition 5 / })
    .waitFor();
  const incidents = page.getByRole('list', { name: 'Failures and recoveries' }).getByRole('listitem');
  await expect
    .poll(() => incidents.allTextContents())
    .toEqual([
      expect.stringMatching(/^Failure in attempt 0: .*SIGKILL/),
      expect.stringMatching(/^Recovery from attempt 0/),
    ]);
  expect(await page.getByRole('table', { name: 'Idleness' }).getByText('partitions 0–3').count()).toBe(2);

  await page.getByRole('link', { name: 'Logs' }).click();
  await expect.poll(() => page.getByRole('log', { name: 'Log of update' }).getByText('wait').count()).toBe(2);
  writeFileSync(gates[1], '');
  await expect.poll(status).toBe('succeeded');
  const report = await run.report;
  expect(report.counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  await page.getByRole('link', { name: 'Overview' }).click();
  const clean = await runInProcess(walk, { partitions: 8 });
  await expect.poll(() => factOf(page, 'Result’s hash')).toBe(clean.resultHash);
  // Which sentence it is depends on how long the gates were shut.
  await page.getByText(`What limits it: ${await readLimit(new RunFolder(join(cwd, '.imru'), 'r'))}`).waitFor();

  await page.close();
  ui.child.kill('SIGINT');
  expect(await ui.ended).toMatchObject({ code: 0 });
});

test('cancelling asks first, and then says how to go on', async () => {
  const run = startRun('walk.js', { evaluators: 1, params: { rounds: 1e9 }, env: mischief(PACE) });
  await run.nth('round');
  const { page } = await openDashboard(run.cwd, '/runs/r');
  await page.getByRole('button', { name: 'Cancel…' }).click();
  await page.getByRole('button', { name: 'Let it run' }).click();
  await page.getByRole('button', { name: 'Cancel…' }).click();
  expect(existsSync(join(run.folder, 'cancel'))).toBe(false);
  await page.getByRole('button', { name: 'Cancel the run' }).click();
  await page.getByText(/This run was cancelled. To go on: .*npx imru resume r/).waitFor();
  expect(await run.report).toMatchObject({ status: 'cancelled' });
  expect(await page.getByRole('dialog').count()).toBe(0);
});
