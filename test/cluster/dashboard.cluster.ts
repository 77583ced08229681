import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { columnOf, openDashboard } from '../browser/harness.js';
import { scratch } from '../functional/harness.js';
import { WORK, testbed } from './harness.js';

const JOB = `import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineJob, done, next, sum } from 'imru';
class Mapper { map() { return sleep(hostname() === 'host2' ? 150 : 15, 1); } }
class Update { initialize() { return next(0); } update(total, { round }) { return round < 15 ? next(0) : done(total); } }
export default defineJob({ module: import.meta.url, partitions: 6, map: Mapper, reduce: sum, update: Update });
`;

test('in Chromium, a run on three SSH hosts has a row for each, and the slow one is named', async () => {
  const bed = await testbed('ssh');
  bed.driver.write(`${WORK}/job.js`, JOB);
  const run = bed.start(['run', 'job.js', ...bed.flags, '--spares', '0', '--no-balance']);
  await run.exits(0);
  const cwd = scratch();
  cpSync(bed.driver.path(`${WORK}/.imru`), join(cwd, '.imru'), { recursive: true });

  const { page } = await openDashboard(cwd, `/runs/${run.runId}`);
  await page.getByText(/on host host2 they take [\d.]+× as long as on the others/).waitFor();
  await page.getByText('4 evaluators on 3 hosts').waitFor();
  expect(new Set(await columnOf(page, 'Evaluators', 1))).toEqual(new Set(['host1', 'host2', 'host3']));

  await page.getByRole('link', { name: 'Timeline', exact: true }).click();
  await page.getByLabel('Rows').selectOption('host');
  const table = page.getByRole('table', { name: 'Idleness' });
  await table.getByText('2 evaluators').waitFor();
  const names = await table.locator('.name').allTextContents();
  const idleness = (await table.locator('td').allTextContents()).map(parseFloat);
  expect(names.toSorted()).toEqual(['host1', 'host2', 'host3']);
  expect(names[idleness.indexOf(Math.min(...idleness))]).toBe('host2');
});
