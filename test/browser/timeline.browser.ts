import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { imru, scratch } from '../functional/harness.js';
import { openDashboard, openPage } from './harness.js';
import { writeLongRun } from './long-run.js';

const BLUE = '0,114,178,255';

/** 30 rounds on two hosts, in which partition 5 is slow. */
async function store() {
  const cwd = scratch();
  const { folder } = await writeLongRun(join(cwd, '.imru'), { rounds: 30, evaluators: 10, runId: 'r' });
  return { cwd, folder };
}

function partsOf(page) {
  const canvas = page.locator('.gantt canvas');
  const rows = page.getByRole('table', { name: 'Idleness' }).locator('tbody tr');
  const shown = async () => {
    const [length, from] = (await page.getByLabel('Shown').textContent()).split(' from ').map(parseFloat);
    return { length, from };
  };
  /** The middle of a row, in the canvas. */
  const middleOf = async (name: string) => {
    const [plot, row] = [await canvas.boundingBox(), await rows.filter({ hasText: name }).boundingBox()];
    return { x: Math.round(plot.width / 2), y: Math.round(row.y + row.height / 2 - plot.y) };
  };
  const colorAt = (place) =>
    canvas.evaluate((it, { x, y }) => it.getContext('2d').getImageData(x, y, 1, 1).data.join(), place);
  return { canvas, rows, shown, middleOf, colorAt };
}

test('the timeline of a report leads from an outlier to its span and its critical path', async () => {
  const { cwd } = await store();
  expect((await imru(['report', 'r', '--out', 'r.html'], { cwd })).code).toBe(0);
  const { page } = await openPage(pathToFileURL(join(cwd, 'r.html')).href);
  await page.getByRole('link', { name: 'Timeline', exact: true }).click();
  const { canvas, rows, shown, middleOf, colorAt } = partsOf(page);
  expect(await page.locator('.verdict').textContent()).toMatch(/partition 5 takes [23]\.\d× the median map time/);
  const idleness = async (name) => parseInt(await rows.filter({ hasText: name }).locator('td').textContent());
  expect((await idleness('partition 4')) - (await idleness('partition 5'))).toBeGreaterThan(25);

  const outlier = page.getByRole('table', { name: 'Outliers' }).locator('tbody tr').first();
  expect((await outlier.locator('td').allTextContents()).slice(0, 3)).toEqual(['map', 'partition 5', '30']);
  await outlier.getByRole('button').click();
  await expect.poll(async () => (await shown()).length).toBeLessThan(60);
  const position = await middleOf('partition 5');
  await page.getByLabel('Critical path of round').fill('20');
  await page.getByText(/The longest span is map, partition 5 on evaluator 6/).waitFor();
  await expect.poll(() => colorAt(position)).toEqual(BLUE);
  await canvas.hover({ position });
  await expect
    .poll(() => page.locator('.tooltip').textContent())
    .toMatch(/^map, partition 5\n.*\nRound 20, attempt 1\n.*\nOutlier/);
  await canvas.hover({ position: { ...(await middleOf('partition 4')), x: 1.3 * position.x } });
  await expect.poll(() => page.locator('.tooltip').textContent()).toMatch(/^Idle/);

  await page.getByLabel('Critical path of round').fill('31');
  await page.getByText('The trace has detail for rounds 1 to 30.').waitFor();
  await canvas.click({ position });
  await expect.poll(() => page.getByLabel('Critical path of round').inputValue()).toBe('20');
});

test('the timeline zooms and pans by keys, mouse and fingers, and filters and aggregates', async () => {
  const { cwd, folder } = await store();
  const { page } = await openDashboard(cwd, '/runs/r/timeline', { hasTouch: true });
  const { canvas, rows, shown, middleOf } = partsOf(page);
  const whole = (await shown()).length;
  /** The range in sixteenths of the run. */
  const expectShown = (from: number, length: number) =>
    expect
      .poll(async () => Object.values(await shown()).map((ms) => Math.round((16 * ms) / whole)))
      .toEqual([length, from]);

  await canvas.press('+');
  await expectShown(4, 8);
  await canvas.press('End');
  await expectShown(8, 8);
  const box = await canvas.boundingBox();
  const at = (share: number) => ({ x: box.x + share * box.width, y: box.y + 60 });
  await page.mouse.move(at(0.25).x, at(0).y);
  await page.mouse.down();
  await page.mouse.move(at(0.5).x, at(0).y);
  await page.mouse.up();
  await expectShown(6, 8);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await expectShown(8, 4);
  await canvas.press('0');
  const touch = await page.context().newCDPSession(page);
  for (const [type, share] of [['touchStart', 0.625], ['touchMove', 0.75], ['touchEnd']] as const) {
    const touchPoints = share ? [at(0.5), at(share)].map((point, id) => ({ ...point, id })) : [];
    await touch.send('Input.dispatchTouchEvent', { type, touchPoints });
  }
  await expectShown(4, 8);

  await page.getByLabel('Host', { exact: true }).selectOption('node-1');
  await expect.poll(() => rows.locator('.name').allTextContents()).toEqual(['partition 8', 'partition 9']);
  await page.getByLabel('Host', { exact: true }).selectOption('');
  await page.getByLabel('Rows').selectOption('host');
  await expect.poll(() => rows.locator('.detail').allTextContents()).toEqual(['9 evaluators', '2 evaluators']);
  await page.getByLabel('Time step').selectOption('100');
  await canvas.hover({ position: await middleOf('node-1') });
  await expect.poll(() => page.locator('.tooltip').textContent()).toMatch(/^100 ms from \d00 ms\n.*map: \d+%.*idle: /s);

  writeFileSync(folder.file('trace.bin'), 'imru-trace\x02\x00');
  await page.reload();
  await page.getByText(/has format 2, but this imru reads format 1/).waitFor();
});
