import { chmodSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, isAlive, jobSource, project, scratch, start } from './harness.js';
import { startCliRun } from './watched-cli.js';
import { LONG, PACE, eventually, expectClean, mischief, pidOf } from './watched-run.js';

const startHost = (...args: string[]) => start(process.execPath, [fixture('host-program.js'), ...args]);
const jobFile = (source: string) => join(project({ 'job.js': source }), 'job.js');
const quietly = (answer: string) => ({ code: 0, stdout: `${answer}\n`, stderr: '' });

test("a program outlives a thread that it terminates in mid-run, and the run's evaluators do not", async () => {
  const host = startHost('terminate', '100');
  await host.printed(/\]\n/);
  await eventually(() => !JSON.parse(host.output.stdout).some(isAlive));
  host.child.stdin.end();
  expect(await host.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('survived'), stderr: '' });
});

test('an onEvent that rejects ends no process, also when a plan logs and then throws', async () => {
  const parts = "data: class { plan({ logger }) { logger.info('hello'); throw new Error('no plan'); } load() {} }";
  const host = startHost('rejections', jobFile(jobSource('1', { parts })));
  expect(await host.ended).toEqual(quietly('BAD_OPTION,TASK_FAILED'));
});

test('twelve runs on one signal all hear it, and Node prints no warning', async () => {
  expect(await startHost('one-signal').ended).toEqual(quietly('CANCELLED'));
});

test.each([
  ['2', 'succeeded'],
  ['3', 'LAUNCH_FAILED'],
])('with esbuild killed %s times, the outcome is %s', async (times, outcome) => {
  expect(await startHost('killed-esbuild', times).ended).toEqual(quietly(outcome));
});

test('a fleet bundles, runs and recovers after its working directory has gone', async () => {
  const host = startHost('lost-directory', jobFile(jobSource('here', { head: 'const here = process.cwd();' })));
  expect(await host.ended).toEqual(quietly('succeeded in 2 attempts'));
});

/** Removes a run's socket folder, does `next` with its path, and kills a mapper's evaluator. */
async function killAfterCleaner(next: (folder: string) => void) {
  const TMPDIR = scratch();
  const run = startCliRun('walk.js', [], { TMPDIR, ...mischief({ ...PACE, attempt: 0 }) });
  await run.nth('round');
  const folder = join(TMPDIR, readdirSync(TMPDIR)[0]!);
  rmSync(TMPDIR, { recursive: true });
  next(folder);
  process.kill(pidOf(run.all('attempt')[0], 0), 'SIGKILL');
  return { cwd: run.cwd, TMPDIR, report: JSON.parse((await run.ended).stdout) };
}

test('after a cleaner has removed the sockets, a kill costs only its own evaluator', async () => {
  const { cwd, TMPDIR, report } = await killAfterCleaner(() => {});
  await expectClean(report, cwd, 'walk.js', LONG);
  expect(report.counts.failedEvaluators).toBe(1);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("a folder that others can enter is not taken for the sockets' own", async () => {
  const { report } = await killAfterCleaner((folder) => {
    mkdirSync(folder, { recursive: true });
    chmodSync(folder, 0o777);
  });
  expect(report.error).toMatchObject({ code: 'LAUNCH_FAILED', message: expect.stringContaining('only this user') });
});
