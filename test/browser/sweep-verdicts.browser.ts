import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../functional/harness.js';
import { EPOCH, rounds, storeRun, storeWorkflow } from '../stored.js';
import { columnOf, factOf, openDashboard } from './harness.js';

const FILES = ['data/training/north.csv', 'data/training/south.csv', 'data/training/west.csv'];
const search = {
  objective: { metric: 'loss', direction: 'minimize', goal: 1 },
  algorithm: 'random',
  space: { file: { values: FILES } },
  params: {},
  maxTrials: 50,
};

/** A sweep "s" that is still held, with a trial of each outcome. Its first trial spans a pause of an hour. */
async function storeSweep(cwd) {
  const sweep = await storeWorkflow(cwd, 's', { search });
  const time = EPOCH + 3_604_000;
  sweep.add({ type: 'warning', message: 'last words', time: EPOCH + 1000 });
  sweep.add({ type: 'started', runId: 's', kind: 'sweep', resumed: true, time: time - 3000 });
  const trials = [
    ['succeeded', { status: 'succeeded', value: 0.5 }],
    ['cancelled', { status: 'stopped', value: 0.25, round: 4, reason: 'it ranked 2 of 2' }],
    ['succeeded', { status: 'failed', value: null, error: 'its last loss is NaN' }],
  ];
  for (const [i, [status, verdict]] of trials.entries()) {
    const runId = `t${i + 1}`;
    await storeRun(cwd, runId, { status, parent: 's', events: rounds(5) });
    const trial = { number: i + 1, runId, params: { file: FILES[i] }, startedAt: EPOCH, endedAt: time, ...verdict };
    sweep.add({ type: 'trial', trial, time });
  }
  const end = (ending) => (sweep.add({ type: 'ended', time, ...ending }), sweep.release());
  return { ...sweep, end };
}

test('a sweep counts its trials and its time as they were, and draws each for what it is', async () => {
  const cwd = scratch();
  (await storeSweep(cwd)).end({ status: 'succeeded', endedBy: 'goal' });
  const { page } = await openDashboard(cwd, '/runs/s');
  const labels = ['Succeeded', 'Stopped early', 'Failed', 'Duration'];
  expect(await Promise.all(labels.map((label) => factOf(page, label)))).toEqual(['1', '1', '1', '4 s']);
  expect(await page.locator('dt:text-is("Left")').count()).toBe(0);

  await page.getByRole('link', { name: 'Trials' }).click();
  await expect.poll(() => columnOf(page, 'Trials', 4)).toEqual(['4 s', '4 s', '4 s']);
  const lines = page.locator('.parallel a polyline:not(.reach)');
  const drawn = await lines.evaluateAll((all) => all.map((it) => [it.getAttribute('class'), it.points.length]));
  expect(drawn).toEqual([
    ['stopped', 2],
    ['failed', 2],
    ['valued', 2],
  ]);
  const ticks = await page.locator('.parallel .axis').first().locator('text:not(.title)').allTextContents();
  const [filter, save] = await Promise.all(
    [page.getByRole('searchbox'), page.getByText('Export CSV')].map((it) => it.boundingBox()),
  );
  expect(save.x).toBeGreaterThan(filter.x + filter.width);
  expect(ticks).toEqual(['…g/north.c…', '…g/south.c…', '…g/west.csv']);

  await page.getByRole('link', { name: 'All runs' }).click();
  await page.getByRole('cell', { name: '3 trials' }).waitFor();
  await page.getByLabel('trials and steps').check();
  await page.getByRole('row', { name: /t2 .*stopped.* 0\.25 / }).waitFor();
  await page.evaluate(() => (location.hash = '#/compare/t1,t2'));
  await page.getByRole('row', { name: 'loss 0.2 0.25' }).waitFor();
});

test("a trial's page gives the sweep's verdict, and the sweep's page the way on", async () => {
  const cwd = scratch();
  const error = { code: 'TRIALS_FAILED', message: 'too many' };
  (await storeSweep(cwd)).end({ status: 'failed', endedBy: 'maxFailedTrials', error });
  const { page, url } = await openDashboard(cwd, '/runs/t2');
  const status = () => page.locator('.heading .status').textContent();
  await page.getByText('Trial 2 was stopped after round 4, at loss 0.25: it ranked 2 of 2.').waitFor();
  await page.getByText('does not count the 1 round that ran after that.').waitFor();
  await page.getByText('0.25 when stopped').waitFor();
  expect(await status()).toBe('stopped');
  await page.goto(url.replace('t2', 't3'));
  await page.getByText('counts trial 3 as failed: its last loss is NaN').waitFor();
  expect(await status()).toBe('failed');
  await page.getByRole('link', { name: 's', exact: true }).first().click();
  await page.getByText(/To go on: .*imru resume s --max-failed-trials 2$/).waitFor();
});

test('the dialogs of a trial say what becomes of its sweep', async () => {
  const cwd = scratch();
  const sweep = await storeSweep(cwd);
  await storeRun(cwd, 't4', { status: 'running', parent: 's' });
  sweep.add({ type: 'trial', trial: { number: 4, runId: 't4', params: {}, status: 'running', value: null } });
  const { page, url, problems } = await openDashboard(cwd);
  await page.getByRole('cell', { name: '3 of 50 trials' }).waitFor();
  await page.goto(`${url}runs/t4`);
  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Cancel…' }).click();
  expect(await dialog.textContent()).toContain('Trial 4 stops for good: sweep s gives it up');

  await page.goto(`${url}runs/t1`);
  await page.getByRole('button', { name: 'Delete…' }).click();
  expect(await dialog.textContent()).toContain('part of s, which is running');
  expect(await dialog.getByRole('button').allTextContents()).toEqual(['Close']);
  const remove = () => fetch(`api/runs/t1${location.search}`, { method: 'DELETE' }).then(({ status }) => status);
  expect(await page.evaluate(remove)).toBe(409);
  await expect.poll(() => problems.splice(0)).toEqual([expect.stringContaining('409')]);

  sweep.end({ status: 'cancelled' });
  await dialog.getByText('Sweep s loses the result of its best trial').waitFor();
  await dialog.getByRole('button', { name: 'Delete the run' }).click();
  await expect.poll(() => existsSync(`${cwd}/.imru/runs/t1`)).toBe(false);
});
