import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderReport } from '#dashboard/report.js';
import { Views } from '#dashboard/views/views.js';
import { scratch } from '../../../../test/functional/harness.js';
import { COUNTS, EPOCH, rounds, storeRun, storeWorkflow } from '../../../../test/stored.js';
import { append, prepend } from '../page/log-pages.js';

function store() {
  const cwd = scratch();
  return { cwd, home: join(cwd, '.imru'), views: new Views(join(cwd, '.imru')) };
}

test('the list has each run, whatever is wrong with another', async () => {
  const { cwd, views } = store();
  expect((await views.list()).runs).toEqual([]);
  await storeRun(cwd, 'done', { events: rounds(200) });
  const failure = { type: 'failure', attempt: 0, kind: 'link', message: 'cut', counts: COUNTS };
  await storeRun(cwd, 'died', { status: 'interrupted', events: [failure, ...rounds(200)] });
  const [started, ended] = [{ type: 'started' }, { type: 'ended' }];
  await storeRun(cwd, 'resumed', { status: 'cancelled', events: [started, started, ended, started, ended] });
  for (const [runId, text] of Object.entries({ torn: '{', bare: '{"format":1}', newer: '{"format":2}' })) {
    writeFileSync((await storeRun(cwd, runId)).folder.file('run.json'), text);
  }
  const rows = Object.fromEntries((await views.list()).runs.map((row) => [row.runId, row]));
  expect(rows).toMatchObject({
    done: { status: 'succeeded', job: 'walk', done: 200, durationMs: 2000, failures: 0 },
    died: { status: 'interrupted', done: 200, durationMs: 2000, failures: 1 },
    resumed: { failures: 1 },
    torn: { status: 'unreadable', problem: expect.stringContaining('damaged') },
    bare: { status: 'unreadable', problem: expect.stringContaining('damaged') },
    newer: { status: 'unreadable', problem: expect.stringContaining('upgrade imru') },
  });
});

test('an id that is given to another run shows that run', async () => {
  const { cwd, views } = store();
  const { folder } = await storeRun(cwd, 'r', { events: rounds(9) });
  await Promise.all([views.list(), views.read('r', 'overview')]);
  folder.removeIdle();
  await storeRun(cwd, 'r', { events: rounds(2), createdAt: EPOCH + 1 });
  expect((await views.list()).runs).toMatchObject([{ done: 2 }]);
  expect(await views.read('r', 'overview')).toMatchObject({ metrics: [{ rounds: [1, 2] }] });
});

test('the list follows an ended run that is taken up again', async () => {
  const { cwd, views } = store();
  const { folder } = await storeRun(cwd, 'r', { status: 'cancelled', params: { fit: { rate: 0.5 } } });
  expect((await views.list()).runs).toMatchObject([{ status: 'cancelled', params: { 'fit.rate': 0.5 } }]);
  rmSync(join(folder.path, 'outcome.json'));
  expect((await views.list()).runs).toMatchObject([{ status: 'interrupted', metrics: { loss: 1 / 3 } }]);
});

test("compared runs have their sweep's verdict, and what cannot be compared is named", async () => {
  const { cwd, views } = store();
  const search = { objective: { metric: 'loss', direction: 'minimize' }, space: {}, maxTrials: 1 };
  const sweep = await storeWorkflow(cwd, 's', { search });
  sweep.add({ type: 'trial', trial: { number: 1, runId: 't', params: {}, status: 'stopped', value: 1 } });
  await storeRun(cwd, 't', { parent: 's', status: 'cancelled' });
  expect(await views.compare(['t', 's', '..'])).toMatchObject({
    runs: [{ status: 'stopped', curves: [{ name: 'loss', rounds: [1, 2, 3] }] }],
    problems: [expect.stringContaining('only runs can be compared'), expect.stringContaining('cannot be a run id')],
  });
});

test('a live run is followed, each whole line once', async () => {
  const { cwd, views } = store();
  const { folder, release } = await storeRun(cwd, 'r', { status: 'running', events: rounds(1) });
  const text = rounds(3).map((event) => `${JSON.stringify(event)}\n`);
  const seen = async () => (await views.read('r', 'overview')).metrics[0].rounds;
  appendFileSync(folder.file('events.jsonl'), `not JSON\n${text[1]}${text[2].slice(0, 30)}`);
  expect(await Promise.all([seen(), seen()])).toEqual([
    [1, 2],
    [1, 2],
  ]);
  appendFileSync(folder.file('events.jsonl'), text[2].slice(30));
  expect(await seen()).toEqual([1, 2, 3]);
  expect((await views.list()).runs).toMatchObject([{ status: 'running', done: 3 }]);
  release();
  expect(await views.read('r', 'overview')).toMatchObject({ status: 'interrupted' });
});

test('rounds with large results, and metrics that are missing or not finite', async () => {
  const { cwd, views } = store();
  const events = [
    {
      type: 'round',
      round: 1,
      durationMs: 1,
      metrics: { a: 1, result: 5 },
      result: { a: 1, result: 'x'.repeat(3000) },
    },
    { type: 'round', round: 2, durationMs: 2 },
    { type: 'round', round: 3, durationMs: 3, metrics: { a: NaN }, result: 'é'.repeat(3_500_000), time: EPOCH + 7 },
  ];
  await storeRun(cwd, 'r', { events, status: 'interrupted' });
  const view = await views.read('r', 'overview');
  expect(view).toMatchObject({
    durationMs: 7,
    meanRoundMs: 2,
    metrics: [
      { name: 'a', rounds: [1, 3], values: [1, null], last: 'NaN' },
      { name: 'result', rounds: [1], values: [5] },
    ],
  });
  expect(JSON.stringify(view).length).toBeLessThan(2000);
});

test('parameters are shown as text, and large ones cut short', async () => {
  const { cwd, views } = store();
  await storeRun(cwd, 'r', { params: { file: 'a.csv', rate: NaN, weights: new Float64Array(10_000) } });
  const { params } = await views.read('r', 'configuration');
  expect(params).toEqual([
    ['file', 'a.csv'],
    ['rate', 'NaN'],
    ['weights', expect.stringContaining('9950 more items')],
  ]);
});

test('paging back through a log finds every byte, also of a line longer than a page', async () => {
  const { cwd, views } = store();
  const { folder } = await storeRun(cwd, 'r');
  const lines = Array.from({ length: 2000 }, (_, i) => `line ${i} ${'é'.repeat(40)}`);
  writeFileSync(join(folder.file('logs'), 'a.log'), `${lines.toSpliced(900, 0, 'x'.repeat(200_000)).join('\n')}\n`);
  let page = await views.read('r', 'log', { name: 'a.log' });
  expect(page.lines.length).toBeLessThan(1000);
  while (page.start > 0) page = prepend(await views.read('r', 'log', { name: 'a.log', before: `${page.start}` }), page);
  expect(page.lines.map(({ text }) => text).filter((text) => !text.startsWith('x'))).toEqual(lines);
});

test('paging forward through a log finds every byte too', async () => {
  const { cwd, views } = store();
  const { folder } = await storeRun(cwd, 'r');
  const lines = Array.from({ length: 2000 }, (_, i) => `line ${i} ${'é'.repeat(40)}`);
  writeFileSync(join(folder.file('logs'), 'a.log'), `${lines.toSpliced(900, 0, 'x'.repeat(200_000)).join('\n')}\n`);
  let page;
  do page = append(page, await views.read('r', 'log', { name: 'a.log', from: `${page?.end ?? 0}` }));
  while (page.end < page.bytes);
  expect(page.lines.map(({ text }) => text).filter((text) => !text.startsWith('x'))).toEqual(lines);
});

test('following a log reads only what is new, and completes an unfinished line', async () => {
  const { cwd, views } = store();
  const path = join((await storeRun(cwd, 'r')).folder.file('logs'), 'a.log');
  let page;
  const follow = async (text) => {
    appendFileSync(path, text);
    const newer = await views.read('r', 'log', { name: 'a.log', after: `${page?.end ?? 0}` });
    page = append(page, newer);
    return [newer.lines.length, ...page.lines.map((line) => line.text)];
  };
  expect(await follow('one\ntw')).toEqual([2, 'one', 'tw']);
  expect(await follow('o\nthree\n')).toEqual([2, 'one', 'two', 'three']);
  expect(await follow('')).toEqual([0, 'one', 'two', 'three']);
  writeFileSync(path, '');
  expect(await follow('anew\n')).toEqual([1, 'anew']);
});

test("a pipeline's report holds its sweep, the trials and the ends of logs, and no markup of theirs", async () => {
  const { cwd, home } = store();
  const text = '</script><!--<script>';
  const search = { objective: { metric: 'loss', direction: 'maximize' }, space: {}, maxTrials: 2 };
  const pipeline = await storeWorkflow(cwd, 'p', { text, steps: [{ name: 'tune', after: [], runId: 's' }] });
  writeFileSync(join(pipeline.folder.file('logs'), 'tune.log'), `${'old\n'.repeat(10)}${'x'.repeat(3e6)}\n${text}\n`);
  const sweep = await storeWorkflow(cwd, 's', { search, parent: 'p' });
  sweep.add({ type: 'trial', trial: { number: 1, runId: 't', params: {}, status: 'succeeded', value: Infinity } });
  sweep.add({ type: 'trial', trial: { number: 2, runId: 'unplanned', params: {}, status: 'failed', value: null } });
  await storeRun(cwd, 't', { job: text, parent: 's' });

  const html = await renderReport(home, 'p');
  expect([html.match(/<\/script/gi).length, html.includes('<!--')]).toEqual([2, false]);
  const { views } = JSON.parse(/id="embedded">(.*?)<\/script>/.exec(html)[1]);
  expect(views).toMatchObject({
    'runs/p/log?name=tune.log': { data: { lines: [{ text }] } },
    'runs/s/overview': { data: { best: { value: 'Infinity' } } },
    'runs/t/overview': { data: { job: text } },
    'runs/unplanned/overview': { error: expect.stringContaining('there is no run') },
  });
  await expect(renderReport(home, 'none')).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
});
