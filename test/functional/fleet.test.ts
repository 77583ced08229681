import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openFleet } from '#driver';
import { fixture, isAlive, root, scratch, start as startProgram } from './harness.js';
import { hashAlone, watchFleet } from './watched-fleet.js';
import { eventually } from './watched-run.js';

const ENDLESS = { rounds: 1e6, paceMs: 10 };
const UNDISTURBED = { attempts: 1, startedTasks: 5, completedTasks: 5, failedEvaluators: 0 };

test('a run has its own bits and counts after runs that changed their module or data, left timers or failed', async () => {
  const { start, runClean } = await watchFleet();
  const pids = (await runClean()).pids();
  for (const [act, status, loads] of [
    ['variable', 'succeeded', 0],
    ['global', 'succeeded', 0],
    ['data', 'succeeded', 4],
    ['throw', 'failed', 0],
    ['timers', 'succeeded', expect.any(Number)],
  ]) {
    expect(await start({ act }).report).toMatchObject({ status });
    const next = await runClean({ paceMs: 5 });
    expect({ act, ...next, pids: next.pids() }).toMatchObject({ act, loads, pids, counts: UNDISTURBED });
    expect(next.said('late')).toEqual([]);
  }
});

test('an evaluator in which a run left what cannot be undone is replaced', async () => {
  const { start, runClean } = await watchFleet({ evaluators: 1 });
  for (const act of ['server', 'builtIn', 'env']) {
    const untidy = start({ act });
    expect(await untidy.report).toMatchObject({ status: 'succeeded', counts: UNDISTURBED });
    expect(untidy.said('the run has left ')).toHaveLength(1);
    const [update, mapper] = untidy.pids();
    await eventually(() => !isAlive(mapper));
    const next = await runClean();
    expect([next.counts, next.pids()[0]]).toMatchObject([UNDISTURBED, update]);
  }
});

test.each(['spin', 'wait'])('a run that is cancelled while its maps %s leaves the fleet sound', async (act) => {
  const { start, runClean } = await watchFleet({ evaluators: 1 });
  const run = start({ act });
  await eventually(() => run.said(act).length > 0);
  run.cancel();
  expect(await run.report).toMatchObject({ status: 'cancelled' });
  expect((await runClean()).counts).toMatchObject(UNDISTURBED);
  expect(isAlive(run.pids()[1])).toBe(false);
});

test('a busy evaluator that is killed costs its run an attempt, and an idle one costs nothing', async () => {
  const { runClean } = await watchFleet();
  const struck = await runClean({}, { fault: 'kill:task=3,at=map,call=2' });
  expect(struck.counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  const [update, mapper] = struck.pids();
  for (const pid of [update, mapper]) process.kill(pid, 'SIGKILL');
  const next = await runClean();
  expect([next.counts, next.all('failure'), next.loads]).toMatchObject([UNDISTURBED, [], 2]);
});

test('runs and resumes overlap, wait for a share that they name, and get past a long run', async () => {
  const { fleet, watch, start, runClean } = await watchFleet();
  const params = { rounds: 30, paceMs: 20 };
  const first = start(params, { runId: 'first' });
  await first.until('round');
  first.cancel();
  expect(await first.report).toMatchObject({ status: 'cancelled' });

  const [left, right] = [start(ENDLESS, { evaluators: 1 }), start(ENDLESS, { evaluators: 1 })];
  await Promise.all([left.until('round'), right.until('round')]);
  const resumed = watch((hooks) => fleet.resume('first', { evaluators: 1, ...hooks }));
  const seen = left.all('round').length;
  await eventually(() => left.all('round').length > seen + 20);
  expect(resumed.all('started')).toEqual([]);
  left.cancel();
  expect(await resumed.report).toMatchObject({ resultHash: await hashAlone(params) });
  expect(resumed.pids()).toEqual(left.pids());
  right.cancel();
  await right.report;

  const long = start(ENDLESS);
  await long.until('round');
  expect((await runClean()).all('started')).toMatchObject([{ evaluators: 1 }]);

  const queued = start({}, { evaluators: 2 });
  await fleet.close();
  for (const { report } of [long, queued]) expect(await report).toMatchObject({ status: 'cancelled' });
  expect(long.pids().filter(isAlive)).toEqual([]);
  expect((await start().report).error.message).toMatch(/the fleet is closed/);
});

test("what belongs to the fleet's processes is refused for a run", async () => {
  const { start } = await watchFleet({ evaluators: 1 });
  for (const option of [{ env: { A: '1' } }, { memoryMb: 500 }, { hosts: 'a' }]) {
    const { error } = await start({}, option).report;
    expect(error).toMatchObject({ code: 'BAD_OPTION', message: expect.stringMatching(/give it to openFleet/) });
  }
  await expect(openFleet({ params: {} })).rejects.toMatchObject({ code: 'BAD_OPTION' });
});

test.each(['closes it', 'is killed'])('nothing of a fleet is left when its program %s', async (how) => {
  const program = `const { openFleet } = await import(${JSON.stringify(`${root}packages/driver/dist/index.js`)});
    const fleet = await openFleet({ evaluators: 1, spares: 0 });
    const onEvent = ({ placement }) => placement && console.log(placement.map(({ pid }) => pid).join());
    await fleet.run(${JSON.stringify(fixture('keeper.js'))}, { onEvent });
    ${how === 'is killed' ? "process.kill(process.pid, 'SIGKILL')" : 'await fleet[Symbol.asyncDispose]()'};`;
  const TMPDIR = scratch();
  const { ended } = startProgram(process.execPath, ['--input-type=module', '-e', program], { env: { TMPDIR } });
  const { code, stdout, stderr } = await ended;
  expect([code, stderr]).toEqual([how === 'is killed' ? null : 0, '']);
  const pids = stdout.split(',').map(Number);
  expect(pids).toHaveLength(2);
  await eventually(() => !pids.some(isAlive) && readdirSync(TMPDIR).length === 0);
});
