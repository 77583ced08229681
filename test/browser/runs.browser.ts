import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../functional/harness.js';
import { EPOCH, rounds, storeRun } from '../stored.js';
import { columnOf, openDashboard } from './harness.js';

test('the list fills from empty, and is sorted, filtered and opened by keyboard', async () => {
  const cwd = scratch();
  const { page } = await openDashboard(cwd);
  await page.getByRole('heading', { name: 'No runs yet' }).waitFor();
  await storeRun(cwd, 'long', { events: rounds(100), createdAt: EPOCH + 1 });
  await storeRun(cwd, 'died', { events: rounds(20), createdAt: EPOCH + 2, status: 'interrupted' });
  await storeRun(cwd, 'short', { events: rounds(3), createdAt: EPOCH + 3, job: 'kmeans' });
  writeFileSync((await storeRun(cwd, 'torn')).folder.file('run.json'), '{');
  const ids = () => columnOf(page, 'Runs', 0);
  await expect.poll(() => columnOf(page, 'Runs', 1)).toEqual(['succeeded', 'interrupted', 'succeeded', 'unreadable']);

  await page.getByRole('searchbox').fill('KMEANS');
  await expect.poll(ids).toEqual(['short']);
  await page.getByRole('searchbox').fill('');
  await page.getByLabel('Status').selectOption('interrupted');
  await expect.poll(ids).toEqual(['died']);
  await page.getByLabel('Status').selectOption('');

  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole('button', { name: 'Rounds' }).focus();
  await press('Enter');
  await page.locator('th[aria-sort=ascending]', { hasText: 'Rounds' }).waitFor();
  await press('Enter');
  await expect.poll(ids).toEqual(['long', 'died', 'short', 'torn']);
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'End', 'ArrowUp', 'Home', 'ArrowDown', 'Enter');
  await page.getByText('This run’s driver died before it ended.').waitFor();
  await page.getByText('imru resume died').waitFor();
});

test('a tab has a URL of its own, a curve zooms, and deleting asks first', async () => {
  const cwd = scratch();
  const logs = Array.from({ length: 1500 }, (_, i) => ({ type: 'log', task: 1, level: 'info', message: `line ${i}.` }));
  const events = [...rounds(1000, (round) => ({ loss: round, broken: NaN })), ...logs];
  const { folder } = await storeRun(cwd, 'r', { events, params: { rate: 0.25 } });
  const { page } = await openDashboard(cwd, '/runs/r');
  await page.getByText('No finite values').waitFor();

  const plot = page.getByRole('img', { name: 'loss by round' }).locator('.u-over');
  const { x, y, width } = await plot.boundingBox();
  const roundAtLeft = async () => {
    await plot.hover({ position: { x: 1, y: 20 } });
    return Number(/round (\d+)/.exec(await page.locator('.tooltip').textContent())[1]);
  };
  await expect.poll(roundAtLeft).toBeLessThan(10);
  await page.mouse.move(x + width / 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 0.75 * width, y + 20, { steps: 2 });
  await page.mouse.up();
  await expect.poll(roundAtLeft).toBeCloseTo(500, -2);
  await page.getByRole('button', { name: 'Reset zoom' }).click();
  await expect.poll(roundAtLeft).toBeLessThan(10);

  await page.getByRole('link', { name: 'Logs' }).click();
  await page.getByText('line 1499.').waitFor();
  expect(await page.getByText('line 0.').count()).toBe(0);
  await page.getByRole('button', { name: 'Read earlier' }).click();
  await page.getByText('line 0.').waitFor();

  await page.goto(await page.getByRole('link', { name: 'Configuration' }).evaluate((link) => link.href));
  await page.reload();
  await page.getByText('0.25').waitFor();

  await page.getByRole('button', { name: 'Delete…' }).press('Enter');
  await page.getByRole('dialog', { name: 'Delete r?' }).waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(folder.exists).toBe(true);
  await page.getByRole('button', { name: 'Delete…' }).click();
  await page.getByRole('button', { name: 'Delete the run' }).click();
  await page.getByRole('heading', { name: 'No runs yet' }).waitFor();
  expect(folder.exists).toBe(false);
});
