import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { renderReport } from '#dashboard/report.js';
import { scratch } from '../functional/harness.js';
import { COUNTS, EPOCH, storeRun } from '../stored.js';
import { openDashboard, openPage } from './harness.js';

const said = (message: string) => ({ type: 'log', task: 1, level: 'stdout', message, time: EPOCH });
const lines = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => said(`line ${from + i}.`));
const textsOf = (page) => page.getByRole('log').locator('.text').allTextContents();
const scrollTo = (page, top: number) => page.getByRole('log').evaluate((box, y) => box.scrollTo(0, y), top);

test('a report reaches every line that it holds, backwards and forwards', async () => {
  const cwd = scratch();
  await storeRun(cwd, 'r', { events: lines(0, 5500) });
  writeFileSync(join(cwd, 'r.html'), await renderReport(join(cwd, '.imru'), 'r'));
  const { page } = await openPage(`${pathToFileURL(join(cwd, 'r.html')).href}#/runs/r/logs`);
  for (const first of [4500, 3500, 2500, 1500, 500]) {
    await expect.poll(async () => (await textsOf(page))[0]).toBe(`line ${first}.`);
    await page.getByText('Read earlier').click();
  }
  await expect.poll(() => textsOf(page)).toEqual(lines(0, 4000).map(({ message }) => message));
  expect(await page.getByText(/Read earlier|leaves out/).count()).toBe(0);
  for (const last of [4999, 5499]) {
    await scrollTo(page, 1e9);
    await expect.poll(async () => (await textsOf(page)).at(-1)).toBe(`line ${last}.`);
  }
});

test('a live log holds still while it is read, and is followed again from its end', async () => {
  const cwd = scratch();
  const { folder } = await storeRun(cwd, 'r', { status: 'running', events: lines(0, 200) });
  const write = (name, events) =>
    appendFileSync(join(folder.file('logs'), name), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  const { page } = await openDashboard(cwd, '/runs/r/logs');
  await page.getByText('line 199.').waitFor();
  await scrollTo(page, 300);
  await page.getByText('Paused while you read.').waitFor();
  const before = await textsOf(page);

  write('partition-1.jsonl', lines(200, 6000));
  write('update.jsonl', [said('of another task')]);
  // The list of logs is read half as often as a log is.
  await page.getByRole('link', { name: /^update/ }).waitFor();
  await page.waitForResponse(/\/logs\?/);
  expect([await textsOf(page), await page.getByRole('log').evaluate((box) => box.scrollTop)]).toEqual([before, 300]);

  await scrollTo(page, 1e9);
  await expect.poll(async () => (await textsOf(page)).slice(199, 201)).toEqual(['line 199.', 'line 200.']);
  await page.getByRole('button', { name: 'Go to the end' }).click();
  await page.getByText('line 5999.').waitFor();
  write('partition-1.jsonl', lines(6000, 6001));
  await page.getByText('line 6000.').waitFor();
});

test('colour codes are dropped from logs and errors', async () => {
  const cwd = scratch();
  const red = (text: string) => `\x1b[1;31m${text}\x1b[0m`;
  const error = { name: 'Error', message: red('thrown') };
  const failure = { type: 'failure', attempt: 0, kind: 'task', message: red('failed'), error, counts: COUNTS };
  const events = [{ ...said(`a ${red('red')} word`), fields: { note: red('field') } }, failure];
  await storeRun(cwd, 'r', { events, status: 'failed', error: { code: 'TASK_FAILED', message: red('ended') } });
  const { page } = await openDashboard(cwd, '/runs/r/logs');
  await expect.poll(() => textsOf(page)).toEqual(['a red word {"note":"field"}']);
  await page.getByRole('link', { name: 'Failures' }).click();
  await page.getByText('Error: thrown').waitFor();
  expect(await page.locator('main').textContent()).not.toContain('\x1b');
});
