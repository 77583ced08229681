import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, project, startImru } from '../functional/harness.js';
import { eventually, mischief } from '../functional/watched-run.js';
import { columnOf, factOf, openDashboard } from './harness.js';

/** Starts `imru KIND` on a definition, as run "w", and opens its page. Its work may wait for the file `gate`. */
async function watch(kind: string, definition: object, files = {}) {
  const cwd = project({ 'w.json': JSON.stringify(definition), ...files });
  const env = mischief({ at: 'update', round: 3, act: 'wait', file: join(cwd, 'gate') });
  const manager = startImru([kind, 'w.json', '--run-id', 'w', '--evaluators', '1', '--spares', '0'], { cwd, env });
  await eventually(() => existsSync(join(cwd, '.imru/runs/w/run.json')));
  const { page } = await openDashboard(cwd, '/runs/w');
  const status = () => page.locator('.heading .status').textContent();
  return { page, manager, status, openGate: () => writeFileSync(join(cwd, 'gate'), '') };
}

test('a live sweep, whose table and plot point at each other', async () => {
  const { page, manager, status, openGate } = await watch('sweep', {
    job: fixture('walk.js'),
    objective: { metric: 'distance', direction: 'maximize' },
    algorithm: 'grid',
    space: { rounds: { values: [2, 3] } },
    parallelTrials: 1,
  });
  await page.getByRole('link', { name: 'Trial 1’s run' }).waitFor();
  await page.getByRole('img', { name: 'Best distance over time' }).waitFor();
  await page.getByRole('link', { name: 'Trials' }).click();
  await expect.poll(() => columnOf(page, 'Trials', 1)).toEqual(['succeeded', 'running']);

  openGate();
  await expect.poll(status).toBe('succeeded');
  expect(await manager.ended).toMatchObject({ code: 0 });
  expect(await columnOf(page, 'Trials', 0)).toEqual(['2 best', '1']);

  const rows = page.getByRole('table', { name: 'Trials' }).locator('tbody tr');
  const marked = () => page.locator('.parallel .chosen').getAttribute('data-trial');
  await rows.first().hover();
  await expect.poll(marked).toBe('2');
  await rows.first().press('ArrowDown');
  await expect.poll(marked).toBe('1');
  await page.locator('.parallel a').last().hover();
  await expect.poll(() => page.locator('tr.active td').first().textContent()).toBe('2 best');

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
  expect(download.suggestedFilename()).toBe('w.csv');
  expect(readFileSync(await download.path(), 'utf8')).toMatch(
    /^trial,status,value,rounds,.*\s+1,succeeded,.*\s+2,succeeded,/,
  );

  await rows.first().press('Enter');
  await expect.poll(() => factOf(page, 'Rounds')).toBe('3');
  await page.getByRole('link', { name: 'All runs' }).click();
  await expect.poll(() => columnOf(page, 'Runs', 3)).toEqual(['2 trials']);
  await page.getByLabel('trials and steps').check();
  await expect.poll(() => columnOf(page, 'Runs', 3)).toEqual(['3', '2', '2 trials']);
});

test('a live pipeline, with its graph, its logs and the run of a step', async () => {
  const steps = {
    prepare: { command: ['sh', '-c', 'echo waiting; until [ -e gate ]; do sleep 0.05; done; echo prepared'] },
    train: { job: fixture('walk.js'), params: { rounds: 2 }, needs: ['prepare'] },
    broken: { command: ['sh', '-c', 'echo no such table >&2; exit 3'], needs: ['prepare'] },
    notify: { command: ['true'], needs: ['train', 'broken'] },
  };
  const { page, manager, status, openGate } = await watch('pipeline', { steps });
  const graph = page.getByRole('navigation', { name: 'Graph of steps' });
  const statuses = () => graph.locator('.status').allTextContents();
  await expect.poll(statuses).toEqual(['running', 'pending', 'pending', 'pending']);
  expect(await graph.locator('path').count()).toBe(4);
  await graph.getByText('prepare').click();
  await page.getByRole('log').getByText('waiting', { exact: true }).waitFor();

  openGate();
  await page.getByRole('log').getByText('prepared', { exact: true }).waitFor();
  await expect.poll(status).toBe('failed');
  expect(await manager.ended).toMatchObject({ code: 1 });
  expect(await statuses()).toEqual(['succeeded', 'succeeded', 'failed', 'blocked']);
  await page.getByText(/To go on: .*imru resume w/).waitFor();
  await graph.getByText('broken').click();
  await page.getByRole('log').getByText('no such table', { exact: true }).waitFor();
  await graph.getByText('train').click();
  await page.locator('dt:text-is("Run") + dd a').click();
  await expect.poll(() => factOf(page, 'Rounds')).toBe('2');
  await page.getByText('part of w').waitFor();
});
