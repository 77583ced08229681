import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../functional/harness.js';
import { EPOCH, rounds, storeRun, storeWorkflow } from '../stored.js';
import { columnOf, openDashboard } from './harness.js';

const headsOf = (page) => page.getByRole('table', { name: 'Runs' }).locator('th').allTextContents();

test('the best run is found by its columns, and ticked runs open side by side', async () => {
  const cwd = scratch();
  for (const [i, [rate, loss]] of [
    [0.1, 10],
    [0.15, NaN],
    [0.01, 9],
    [0.3, 200],
  ].entries()) {
    const events = rounds(10 + i, (round) => ({ loss: loss + 10 + i - round, ...(i === 2 && { auc: 0.9 }) }));
    await storeRun(cwd, `r${i}`, { params: { rate, file: 'same.csv' }, events, createdAt: EPOCH + i });
  }
  const { page } = await openDashboard(cwd);
  const ids = () => columnOf(page, 'Runs', 0);
  await expect
    .poll(() => headsOf(page))
    .toEqual('Run Status Job Rounds rate loss auc Duration Failures Started'.split(' '));
  await page.getByRole('button', { name: 'loss' }).click();
  await expect.poll(() => columnOf(page, 'Runs', 5)).toEqual(['9', '10', '200', 'NaN']);
  await page.getByRole('button', { name: 'rate' }).click();
  await expect.poll(ids).toEqual(['r2', 'r0', 'r1', 'r3']);

  await page.getByRole('searchbox').fill('rate=0.1');
  await expect.poll(() => columnOf(page, 'Runs', 4)).toEqual(['0.1']);
  await page.getByLabel('Compare r0').check();
  await page.getByRole('searchbox').fill('loss<10');
  await expect.poll(ids).toEqual(['r2']);
  await page.locator('tbody tr').press(' ');
  await page.getByRole('link', { name: 'Compare 2 runs' }).click();

  const differences = page.getByRole('table', { name: 'What differs' });
  const cellsOf = (name) =>
    differences
      .getByRole('row', { name: new RegExp(`^${name} `) })
      .locator('td')
      .allTextContents();
  await expect.poll(() => cellsOf('rate')).toEqual(['0.1', '0.01']);
  expect([await cellsOf('loss'), await cellsOf('auc'), await cellsOf('file')]).toEqual([['10', '9'], ['–', '0.9'], []]);
  await page.getByLabel('and what is the same').check();
  await expect.poll(() => cellsOf('file')).toEqual(['same.csv', 'same.csv']);

  const plot = page.getByRole('img', { name: 'loss by round' });
  await plot.locator('.u-over').hover({ position: { x: 1, y: 20 } });
  await expect.poll(() => page.locator('.tooltip').textContent()).toBe('round 1\nr2: 20\nr0: 19');
  const colors = await plot.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return [...new Set(new Uint32Array(data.buffer))].map((color) => color.toString(16));
  });
  // Blue and orange, in the order of the bytes.
  expect(colors).toEqual(expect.arrayContaining(['ffb27200', 'ff009fe6']));

  await page.goBack();
  await page.getByRole('link', { name: 'Compare 2 runs' }).waitFor();
  await page.evaluate(() => (location.hash = '#/compare/r1/gone'));
  await page.getByText(/gone is left out: there is no run gone/).waitFor();
  await page.getByRole('img', { name: 'loss by round' }).waitFor();
});

/** Leaves the table by one of its rows, comes back, and reloads. `look` must give the same each time. */
async function expectKept(page, row, look) {
  await row.scrollIntoViewIfNeeded();
  const before = await look();
  await row.getByRole('link').click();
  await page.getByRole('link', { name: 'Configuration' }).waitFor();
  await page.goBack();
  await expect.poll(look).toEqual(before);
  await page.reload();
  await expect.poll(look).toEqual(before);
  return before;
}

const lookAt = (page, label) => async () => ({
  rows: await columnOf(page, label, 0),
  ...(await page.evaluate(() => ({
    filter: document.querySelector('[type=search]')?.value,
    scroll: [scrollY, document.querySelector('.table')?.scrollTop],
  }))),
});

test('a list of 2,000 runs draws only a page of them, and its sort, filter and scroll survive Back and a reload', async () => {
  const cwd = scratch();
  for (let i = 0; i < 10; i++) {
    const { folder } = await storeRun(cwd, `r${i}-0`, { params: { rate: i }, events: rounds(3, () => ({ loss: i })) });
    for (let copy = 1; copy < 200; copy++)
      cpSync(folder.path, join(folder.path, `../r${i}-${copy}`), { recursive: true });
  }
  const { page } = await openDashboard(cwd);
  await page.getByText('100 of 2,000').waitFor();
  await page.getByRole('searchbox').fill('rate<7');
  await page.getByRole('button', { name: 'loss' }).click();
  await page.getByRole('button', { name: 'loss' }).click();
  await page.getByRole('button', { name: 'Show more' }).click();
  await page.getByText('200 of 1,400').waitFor();
  const { rows, filter, scroll } = await expectKept(page, page.locator('tbody tr').nth(150), lookAt(page, 'Runs'));
  expect([rows.length, rows.every((id) => id.startsWith('r6-')), filter]).toEqual([200, true, 'rate<7']);
  expect(scroll[0]).toBeGreaterThan(4000);
});

test("sort, filter and scroll survive Back and a reload in a sweep's trials", async () => {
  const cwd = scratch();
  const search = {
    objective: { metric: 'loss', direction: 'minimize' },
    space: { x: { min: 0, max: 99 } },
    maxTrials: 80,
  };
  const sweep = await storeWorkflow(cwd, 's', { search });
  for (let number = 1; number <= 80; number++) {
    const trial = { number, runId: `t${number}`, params: { x: number }, status: 'succeeded', value: number };
    sweep.add({ type: 'trial', trial });
  }
  await storeRun(cwd, 't20', { parent: 's' });
  const { page } = await openDashboard(cwd, '/runs/s/trials');
  await page.getByRole('searchbox').fill('x<=60');
  for (let i = 0; i < 2; i++) await page.getByRole('button', { name: /^(parameter )?x$/ }).click();
  await expect.poll(async () => (await columnOf(page, 'Trials', 0)).slice(0, 2)).toEqual(['60', '59']);
  const { rows, scroll } = await expectKept(page, page.locator('tbody tr').nth(40), lookAt(page, 'Trials'));
  expect([rows.length, scroll[1] > 1000]).toEqual([60, true]);
});
