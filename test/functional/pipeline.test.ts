import { appendFileSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { Journal } from '#store/workflow/journal.js';
import { pipeline, resume } from '#workflow';
import { familyOf } from '#workflow/pipeline/processes.js';
import { imru, isAlive, jobSource, startImru } from './harness.js';
import { eventually, workspace } from './workflow-harness.js';

const sh = (script, rest = {}) => ({ command: ['sh', '-c', script], ...rest });
const statuses = ({ steps }) => Object.values(steps).map(({ status }) => status);
const reasons = ({ steps }) =>
  Object.fromEntries(Object.entries(steps).flatMap(([name, { reason }]) => (reason ? [[name, reason]] : [])));
const reportOf = (running) => running.catch((error) => error.report);

/** It notes its own pid and a child's in another session, both deaf to SIGTERM, and waits unless `open` is there. */
const STUBBORN = `
for pid in $(cat pids); do grep -qs ') [^Z] ' /proc/$pid/stat && echo $pid >> beside; done
echo half > slow.txt
test -e open && exit
trap '' TERM
setsid sleep 100 &
printf '%s\\n' $$ $! > pids.new; mv pids.new pids
wait`;

async function pidsOf(space) {
  const pids = (await eventually(() => space.lines('pids').length === 2 && space.lines('pids'))).map(Number);
  onTestFinished(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
  return pids;
}

test('content, definitions and missing outputs decide what runs again', async () => {
  const { cwd, home, path, lines } = workspace({ 'raw/a': 'one\n' });
  const steps = {
    last: sh('cp made/count copy', { inputs: ['made'], outputs: ['copy'] }),
    count: sh('cat raw/* | wc -l > made/count', { inputs: ['raw'], outputs: ['made/count'] }),
    tell: sh('echo >> told', { needs: ['last'] }),
  };
  const go = async (options = {}) => reasons(await pipeline({ steps }, { cwd, home, ...options }));
  const first = { count: 'it has no earlier run', last: 'it has no earlier run', tell: 'it has no earlier run' };
  expect(await go({ dryRun: true })).toEqual(first);
  expect(readdirSync(cwd).sort()).toEqual(['job.js', 'raw']);
  expect(await go()).toEqual(first);
  writeFileSync(path('raw/a'), 'one\n');
  expect(statuses(await pipeline({ steps }, { cwd, home }))).toEqual(['cached', 'cached', 'cached']);

  writeFileSync(path('raw/a'), 'two\n');
  expect(await go({ dryRun: true })).toEqual({ count: 'its input raw changed', last: 'if count changes made' });
  expect(await go()).toEqual({ count: 'its input raw changed' });
  writeFileSync(path('raw/b'), 'more\n');
  expect(await go()).toEqual({ count: 'its input raw changed', last: 'its input made changed' });
  expect(lines('copy')).toEqual(['2']);
  rmSync(path('copy'));
  steps.tell.command.push('again');
  expect(await go()).toEqual({ last: 'its output copy is missing', tell: 'its definition changed' });
  expect(Object.keys(await go({ restart: 'last' }))).toEqual(['last', 'tell']);
});

test('a step runs again when its output folder loses a file, but not when it gains one', async () => {
  const { cwd, home, path } = workspace();
  const steps = { split: sh('mkdir parts; touch parts/a parts/b', { outputs: ['parts'] }) };
  const go = async (dryRun) => reasons(await pipeline({ steps }, { cwd, home, dryRun }));
  await go(false);
  rmSync(path('parts/a'));
  expect(await go(true)).toEqual({ split: 'its output parts has lost files' });
  for (const name of ['a', 'c']) writeFileSync(path(`parts/${name}`), '');
  expect(await go(true)).toEqual({});
});

test('a job runs with what an earlier step has just written into a module that it imports', async () => {
  const source = jobSource('made.word', { head: "import made from './made.json';" });
  const { cwd, home, json } = workspace({
    'use.js': source,
    'made.json': { word: 'old' },
    'new.json': { word: 'new' },
  });
  const steps = {
    use: { job: './use.js', out: 'result.json' },
    make: { command: ['cp', 'new.json', 'made.json'], outputs: ['made.json'] },
  };
  await pipeline({ steps }, { cwd, home, evaluators: 1 });
  expect(json('result.json')).toBe('new');
  expect(statuses(await pipeline({ steps }, { cwd, home, dryRun: true }))).toEqual(['cached', 'cached']);
});

test('of many failed steps, only the first are named', async () => {
  const steps = Object.fromEntries(Array.from({ length: 7 }, (_, i) => [`s${i}`, { command: ['false'] }]));
  const { report, stderr } = await imru(['pipeline', 'p.json', '--json'], workspace({ 'p.json': { steps } }));
  expect(report.error.message.split('\n').slice(4)).toEqual([expect.stringContaining('s4'), 'and 2 more steps failed']);
  expect(stderr.match(/^The log of/gm)).toHaveLength(5);
});

test('an output that an earlier release wrote is watched once its step has been found cached', async () => {
  const space = workspace({ 'p.json': { steps: { make: sh('echo 1 > a', { outputs: ['a'] }) } } });
  const go = () => pipeline(space.path('p.json'), { home: space.home, runId: 'p' });
  await go();
  const journal = '.imru/runs/p/workflow.jsonl';
  const old = space
    .lines(journal)
    .map((line) => JSON.stringify(JSON.parse(line), (key, it) => (key === 'written' ? undefined : it)));
  writeFileSync(space.path(journal), `${old.join('\n')}\n`);
  expect((await go()).steps.make).toMatchObject({ status: 'cached', warning: undefined });
  writeFileSync(space.path('a'), '2');
  expect((await go()).steps.make.warning).toContain('a has been changed');
});

test('a failure blocks its descendants only, and a stale output does not pass', async () => {
  const steps = {
    broken: sh('echo partial > a; printf oops >&2; exit 3', { outputs: ['a'] }),
    child: sh('true', { inputs: ['a'] }),
    grandchild: sh('true', { needs: ['child'] }),
    lazy: sh('true', { outputs: ['stale'] }),
    absent: { command: ['no-such-program'] },
    flaky: sh('test -e tried || { touch tried; exit 1; }', { retries: 1 }),
    literal: { command: ['touch', '$HOME; x'], outputs: ['$HOME; x'] },
  };
  const space = workspace({ 'p.json': { maxParallel: 1, steps }, stale: 'old' });
  const { code, report, stderr } = await imru(['pipeline', 'p.json', '--json'], space);
  expect({ code, status: report.status }).toEqual({ code: 1, status: 'failed' });
  expect(statuses(report)).toEqual(['failed', 'blocked', 'blocked', 'failed', 'failed', 'succeeded', 'succeeded']);
  expect(report.steps).toMatchObject({
    lazy: { error: 'it did not write its output stale; the one that is there is from before' },
    absent: { error: 'there is no program "no-such-program"' },
    flaky: { tries: 2 },
  });
  expect(stderr).toContain('[0 running, 1 failed, 0 done, 6 left] broken failed: sh exited with code 3\n');
  expect(stderr.trim().split('\n').slice(-3)).toEqual(
    ['broken', 'lazy', 'absent'].map((name) => `The log of ${name}: ${report.steps[name].log}`),
  );
  const logs = await imru(['logs', report.runId, '--task', 'broken'], space);
  expect(logs.stdout).toBe('[broken] oops\n[broken] sh exited with code 3\n');
  const again = await pipeline(space.path('p.json'), { home: space.home, dryRun: true, runId: 'other-name' });
  expect(again.steps).toMatchObject({ broken: { reason: 'it failed last time' }, flaky: { status: 'cached' } });
});

test('a job that has used up its retries is taken on next time, unless it has had no round', async () => {
  const { cwd, home } = workspace();
  const steps = { train: { job: './job.js', partitions: 1 } };
  const options = { cwd, home, maxRetries: 0 };
  const go = async (fault) => (await reportOf(pipeline({ steps }, { ...options, fault }))).steps.train;
  // The update task itself fails, so the driver has heard of its first round by then.
  const tries = [await go('throw:task=update,at=init'), await go('throw:task=update,at=update,call=2'), await go()];
  expect(tries.map(({ status }) => status)).toEqual(['failed', 'failed', 'succeeded']);
  expect(tries.map(({ runId }) => runId === tries[1].runId)).toEqual([false, true, true]);
});

test('a killed pipeline goes on: no orphan beside its rerun, and the job from its checkpoint', async () => {
  const steps = {
    first: sh('echo ran >> firsts'),
    slow: sh(STUBBORN, { needs: ['first'], outputs: ['slow.txt'] }),
    train: { job: './job.js', params: { x: 3, holdAt: 3 }, needs: ['first'], out: 'model.json' },
  };
  const space = workspace({ 'p.json': { maxParallel: 2, steps } });
  const { home, path } = space;
  const flags = ['--run-id', 'p', '--evaluators', '1', '--checkpoint-interval-ms', '0'];
  const manager = startImru(['pipeline', 'p.json', ...flags], space);
  const pids = await pidsOf(space);
  const runId = await eventually(async () => (await space.stored('p')).steps[2].runId);
  await eventually(() => space.events(runId, 'checkpoint').some(({ round }) => round > 0));
  for (const options of [{}, { runId: 'p' }, { home: path('elsewhere') }]) {
    await expect(pipeline(path('p.json'), { home, ...options })).rejects.toMatchObject({ code: 'RUN_LOCKED' });
  }
  manager.child.kill('SIGKILL');
  await manager.ended;

  writeFileSync(path('open'), '');
  const report = await resume('p', { home });
  expect(reasons(report)).toEqual({ slow: 'it was cut off', train: 'it was cut off' });
  expect([pids.filter(isAlive), space.lines('beside'), space.lines('firsts')]).toEqual([[], [], ['ran']]);
  expect(space.lines('starts')).toEqual(['3']);
  expect(space.events(runId, 'attempt')[1].afterRound).toBeGreaterThan(0);
  expect(space.json('model.json')).toEqual({ x: 3, loss: 1.5 });

  appendFileSync(path('job.js'), 'export const more = 1;');
  expect(reasons(await pipeline(path('p.json'), { home, dryRun: true }))).toEqual({ train: "its job's code changed" });
});

test('imru cancel stops it all, and a job whose input has changed since starts anew', async () => {
  const steps = {
    slow: sh(STUBBORN),
    train: { job: './job.js', params: { holdAt: 0 }, inputs: ['data'] },
    later: sh('touch later', { needs: ['slow'] }),
  };
  const space = workspace({ 'p.json': { maxParallel: 2, steps }, data: '1' });
  const manager = startImru(['pipeline', 'p.json', '--run-id', 'p', '--evaluators', '1', '--json'], space);
  const pids = await pidsOf(space);
  await eventually(() => existsSync(space.path('census')));
  expect((await imru(['cancel', 'p'], space)).stderr).toBe('Run p has ended: cancelled.\n');
  expect([...pids, ...space.lines('mappers').map(Number)].filter(isAlive)).toEqual([]);
  const { code, stdout } = await manager.ended;
  expect([code, ...statuses(JSON.parse(stdout))]).toEqual([130, 'cancelled', 'cancelled', 'cancelled']);

  for (const name of ['open', 'data']) writeFileSync(space.path(name), '2');
  const { steps: after } = await resume('p', { home: space.home });
  expect(after.train).toMatchObject({ status: 'succeeded', reason: 'its input data changed' });
  expect(space.lines('starts')).toEqual(['0', '0']);
});

test('a command that is cancelled as it starts is not left behind', async () => {
  const { cwd, home } = workspace();
  const stop = new AbortController();
  const running = reportOf(
    pipeline({ steps: { a: { command: ['sleep', '1000'] } } }, { cwd, home, runId: 'p', signal: stop.signal }),
  );
  const folder = new RunFolder(home, 'p');
  const keeper = await eventually(async () => (await Journal.read(folder)).memory.get('a').keeper);
  stop.abort();
  expect(statuses(await running)).toEqual(['cancelled']);
  expect(familyOf(keeper.pid)).toEqual([]);
});

test('a sweep step shares the evaluators, resumes, and hands on its best parameters', async () => {
  const { cwd, home, path, lines, json } = workspace();
  const job = './job.js';
  const search = { objective: { metric: 'loss' }, algorithm: 'grid', space: { x: { values: [1.5, 9] } } };
  const steps = {
    tune: { sweep: { job, params: { holdAt: 9, meet: 2 }, ...search, parallelTrials: 2 }, report: 'sweep.json' },
    beside: { job, params: { x: 7, meet: 2 } },
    final: { job, params: { rounds: 4 }, paramsFrom: 'tune', out: 'final.json' },
  };
  const stop = new AbortController();
  const awaited = new Set(['beside', 1]);
  const onEvent = ({ step, trial }) => {
    if ((step ?? trial)?.status === 'succeeded') awaited.delete(step?.name ?? trial.number);
    if (awaited.size === 0) stop.abort();
  };
  const options = { cwd, home, evaluators: 2, signal: stop.signal, onEvent };
  const cut = await reportOf(pipeline({ maxParallel: 3, steps }, options));
  expect([cut.status, ...statuses(cut)]).toEqual(['cancelled', 'cancelled', 'succeeded', 'cancelled']);

  writeFileSync(path('open'), '');
  expect(statuses(await resume(cut.runId, { home }))).toEqual(['succeeded', 'cached', 'succeeded']);
  expect(json('sweep.json')).toMatchObject({ runId: cut.steps.tune.runId, trials: [{ value: 0.75 }, { value: 49.5 }] });
  expect(json('final.json')).toEqual({ x: 1.5, loss: 0.5 });
  expect(lines('starts').filter((x) => x === '1.5')).toHaveLength(2);
  expect(Math.max(...lines('census').map(Number))).toBe(2);
});

test("an algorithm's files are relative to the pipeline, in a program that is elsewhere", async () => {
  const steps = { fit: { job: 'linear', params: { file: 'row*.csv', label: 'y' }, out: 'model.json' } };
  const space = workspace({ 'p.json': { steps }, 'rows.csv': 'x,y\n0,1\n1,3\n2,5\n' });
  const go = () => reportOf(pipeline(space.path('p.json'), { home: space.home, evaluators: 1 }));
  expect((await go()).status).toBe('succeeded');
  expect(space.json('model.json')).toMatchObject({ kind: 'linear' });

  // As if an earlier imru, with other code in the algorithm, had run it.
  const journal = join(space.home, 'runs', (await go()).runId, 'workflow.jsonl');
  const older = readFileSync(journal, 'utf8').replaceAll(/"code":"\w+"/g, '"code":"older"');
  expect(older).toContain('"older"');
  writeFileSync(journal, older);
  expect((await go()).steps.fit.status).toBe('cached');

  writeFileSync(space.path('rows.csv'), 'x,z\n0,1\n');
  const { fit } = (await go()).steps;
  expect(fit).toMatchObject({ status: 'failed', reason: 'its input rows.csv changed' });
  expect(readFileSync(fit.log, 'utf8')).toMatch(/no column.*"y"/);
});

test('a cached step whose output was edited warns and keeps the edit, and one that was only touched does not', async () => {
  const steps = { make: sh('echo one > a.txt; echo two > b.txt', { outputs: ['a.txt', 'b.txt'] }) };
  const space = workspace({ 'p.json': { steps } });
  await pipeline('p.json', { cwd: space.cwd, home: space.home });
  writeFileSync(space.path('a.txt'), 'one\n');
  writeFileSync(space.path('b.txt'), 'owt\n');
  for (const flags of [['--dry-run'], []]) {
    const { code, stderr } = await imru(['pipeline', 'p.json', ...flags], space);
    expect(code).toBe(0);
    expect(stderr).toMatch(/^warning: b.txt has been changed since step make wrote it.* --restart make$/m);
  }
  expect(space.lines('b.txt')).toEqual(['owt']);
  await pipeline('p.json', { cwd: space.cwd, home: space.home, restart: 'make' });
  const { make } = (await pipeline('p.json', { cwd: space.cwd, home: space.home })).steps;
  expect([make.status, make.warning, space.lines('b.txt')]).toEqual(['cached', undefined, ['two']]);
});
