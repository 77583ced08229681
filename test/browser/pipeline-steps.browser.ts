import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../functional/harness.js';
import { EPOCH, storeRun, storeWorkflow } from '../stored.js';
import { factOf, openDashboard } from './harness.js';

const step = (name, status, rest = {}) => ({ name, kind: 'command', after: [], status, ...rest });
const STARTED = { log: 'a.log', startedAt: EPOCH };

test('a step shows no log that is not its own, and says that it printed nothing only when that is known', async () => {
  const cwd = scratch();
  const steps = [step('unstarted', 'cancelled'), step('kept', 'cached'), step('quiet', 'succeeded', STARTED)];
  const { folder, add, release } = await storeWorkflow(cwd, 'p', { steps });
  writeFileSync(join(folder.file('logs'), 'unstarted.log'), 'from the last run\n');
  add({ type: 'ended', status: 'cancelled' });
  release();
  const { page, problems } = await openDashboard(cwd, '/runs/p/steps/unstarted');
  const choose = (name) => page.getByRole('navigation', { name: 'Graph of steps' }).getByText(name).click();
  await page.getByText('The step has not started.').waitFor();
  const counts = await Promise.all(['Succeeded', 'Cached', 'Left'].map((label) => factOf(page, label)));
  expect(counts).toEqual(['1', '1', '1']);
  await choose('kept');
  await page.getByText('The step is cached, so it did not run.').waitFor();

  const asked = new Promise((resolve) => void page.route(/\/logs/, resolve, { times: 1 }));
  await choose('quiet');
  const route = await asked;
  await page.getByText('Loading…').waitFor();
  await route.fulfill({ status: 500, body: 'the disk is gone' });
  await page.getByText('the disk is gone').waitFor();
  await expect.poll(() => problems.splice(0)).toEqual([expect.stringContaining('500')]);
  await page.reload();
  await page.getByText('The step has printed nothing.').waitFor();
});

test("cancelling a step's run announces that the pipeline fails", async () => {
  const cwd = scratch();
  await storeWorkflow(cwd, 'p', { steps: [step('train', 'running', { kind: 'job', runId: 'r' })] });
  await storeRun(cwd, 'r', { status: 'running', parent: 'p' });
  const { page } = await openDashboard(cwd, '/runs/r');
  await page.getByRole('button', { name: 'Cancel…' }).click();
  expect(await page.getByRole('dialog').textContent()).toMatch(/Step train fails .* pipeline p fails/);
});

test.each([
  ['a chain', (i) => (i > 0 ? [`s${i - 1}`] : [])],
  ['steps side by side', () => []],
])('in %s, the failed step and a chosen one are on the screen', async (_, after) => {
  const cwd = scratch();
  const statusOf = (i) => (i < 60 ? 'succeeded' : i === 60 ? 'failed' : 'blocked');
  const steps = Array.from({ length: 80 }, (_, i) => step(`s${i}`, statusOf(i), { after: after(i) }));
  const { add, release } = await storeWorkflow(cwd, 'p', { steps });
  add({ type: 'ended', status: 'failed', error: { code: 'STEPS_FAILED', message: 'step s60 failed' } });
  release();
  const { page } = await openDashboard(cwd, '/runs/p');
  const isOnScreen = (locator) =>
    locator.evaluate((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
  const details = (name) => page.getByRole('heading', { name: `Step ${name}` });
  await expect.poll(() => isOnScreen(page.locator('.graph a[title=s60]'))).toBe(true);
  expect(await isOnScreen(details('s60'))).toBe(true);
  await page.getByRole('table', { name: 'Steps' }).getByRole('link', { name: 's79' }).click();
  await expect.poll(() => isOnScreen(details('s79'))).toBe(true);
});
