import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { TraceWriter } from '#trace/writer.js';
import { imru, scratch } from '../functional/harness.js';
import { COUNTS, EPOCH, rounds, storeRun, storeWorkflow } from '../stored.js';
import { openDashboard, openPage } from './harness.js';

const hostile = (name: string) => `${name}</script><!--<script><img id=planted src=x onerror=alert(1)>"'&amp;`;

/** A pipeline, its sweep and a trial, with markup wherever a user's text goes. */
async function storeHostile() {
  const cwd = scratch();
  const error = { name: 'Error', message: 'no', stack: hostile('stack') };
  const { folder } = await storeRun(cwd, 'r', {
    job: hostile('job'),
    parent: 's',
    status: 'failed',
    params: { [hostile('name')]: hostile('value') },
    error: { code: 'TASK_FAILED', message: hostile('error') },
    events: [
      { type: 'evaluator', evaluator: 0, host: hostile('host'), pid: 1 },
      ...rounds(3, (round) => ({ [hostile('metric')]: round })),
      { type: 'log', task: 0, level: 'stdout', message: hostile('log') },
      { type: 'warning', message: hostile('warning') },
      { type: 'failure', attempt: 0, kind: 'task', task: 0, message: hostile('failure'), error, counts: COUNTS },
    ],
  });
  const trace = new TraceWriter(folder.file('trace.bin'), (problem) => expect.fail(problem));
  trace.note({ type: 'row', at: 0, evaluator: 0, host: hostile('host'), tasks: [0] });
  trace.note({ type: 'failure', at: 1, attempt: 0, message: hostile('incident'), lost: false });
  trace.close();
  const space = { [hostile('axis')]: { values: [hostile('choice')] } };
  const search = { objective: { metric: hostile('goal'), direction: 'minimize' }, space, params: {}, maxTrials: 1 };
  const sweep = await storeWorkflow(cwd, 's', { search, parent: 'p', text: hostile('file') });
  const params = { [hostile('axis')]: hostile('choice') };
  sweep.add({ type: 'trial', trial: { number: 1, runId: 'r', params, status: 'succeeded', value: 1, endedAt: EPOCH } });
  await storeRun(cwd, 't', { status: 'cancelled', parent: 's' });
  const stopped = { status: 'stopped', value: 2, round: 1, reason: hostile('reason') };
  sweep.add({ type: 'trial', trial: { number: 2, runId: 't', params, ...stopped } });
  const step = {
    name: 'tune',
    kind: 'sweep',
    after: [],
    status: 'failed',
    runId: 's',
    error: hostile('step'),
    log: 'tune.log',
  };
  const pipeline = await storeWorkflow(cwd, 'p', { job: hostile('pipeline'), steps: [step] });
  writeFileSync(join(pipeline.folder.file('logs'), 'tune.log'), `${hostile('output')}\n`);
  return cwd;
}

const SHOWN = {
  p: ['pipeline', 'step', 'output'],
  s: ['goal', 'axis', 'choice'],
  's/trials': ['goal', 'axis', 'choice', 'reason'],
  's/file': ['file'],
  t: ['goal', 'reason'],
  r: ['job', 'error', 'metric', 'host'],
  'r/timeline': ['host', 'incident'],
  'r/failures': ['failure', 'stack', 'warning'],
  'r/logs': ['log'],
  'r/configuration': ['name', 'value'],
};

async function expectText(page, routes: Record<string, string[]>) {
  for (const [route, names] of Object.entries(routes)) {
    await page.evaluate((hash) => (location.hash = hash), `#/runs/${route}`);
    // The tab before may hold the same texts.
    if (route.includes('/')) await page.locator(`.tabs [aria-current][href="#/runs/${route}"]`).waitFor();
    const missing = async () => {
      const text = await page.locator('main').textContent();
      return names.filter((name) => !text.includes(hostile(name)));
    };
    await expect.poll(missing).toEqual([]);
    expect(await page.locator('#planted').count()).toBe(0);
  }
}

test("users' text stays text on the server's page", async () => {
  const { page } = await openDashboard(await storeHostile());
  await expectText(page, { '': ['pipeline'], ...SHOWN });
  await page.evaluate(() => (location.hash = '#/compare/r?all=yes'));
  await page.getByRole('rowheader', { name: hostile('name') }).waitFor();
  await page.evaluate(() => (location.hash = '#/?all=yes'));
  await page.getByRole('button', { name: hostile('metric') }).waitFor();
  expect(await page.locator('#planted').count()).toBe(0);
});

test('a report opens from a file, offline and in a narrow window, and its text stays text', async () => {
  const cwd = await storeHostile();
  expect(await imru(['report', 'p', '--out', 'p.html'], { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, 'p.html'), 'utf8')).not.toContain('token=');
  const options = { offline: true, colorScheme: 'dark', viewport: { width: 380, height: 700 } };
  const { page } = await openPage(pathToFileURL(join(cwd, 'p.html')).href, options);
  await page.getByRole('heading', { name: 'Step tune' }).waitFor();
  expect(await page.getByRole('button', { name: /Cancel|Delete/ }).count()).toBe(0);
  for (const [route, names] of Object.entries(SHOWN)) {
    await expectText(page, { [route]: names });
    expect([route, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([route, 380]);
  }
  await page.evaluate(() => (location.hash = '#/runs/s/trials'));
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain('1,succeeded,1,"choice</script>');
});
