import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkJob } from '#driver/check.js';
import { example, imru, scratch } from './harness.js';
import { faulty, sound, sourceOf } from './jobs/check-cases.js';

function writeJob(source: string) {
  const folder = join(scratch(), 'my jobs');
  mkdirSync(join(folder, 'node_modules/dice'), { recursive: true });
  writeFileSync(join(folder, 'node_modules/dice/index.js'), 'exports.roll = () => Math.random();');
  writeFileSync(join(folder, 'job.ts'), source);
  return join(folder, 'job.ts');
}

test.each(faulty)('finds %s', async (_, parts, code, round, task, stage) => {
  const source = sourceOf(parts);
  const file = writeJob(source);
  const { status, finding, error } = await checkJob(file);
  expect(error).toBeUndefined();
  expect(status).toBe('failed');
  expect([finding.code, finding.round, finding.task, finding.stage]).toEqual([code, round, task, stage]);
  const line = source.split('\n').findIndex((text) => text.includes('SITE')) + 1;
  expect(finding.site?.replace(/:\d+$/, '')).toBe(line ? `${file}:${line}` : undefined);
});

test.each(sound)('passes %s', async (_, parts) => {
  const report = await checkJob(writeJob(sourceOf(parts)));
  expect(report.finding ?? report.error).toBeUndefined();
  expect(report).toMatchObject({ status: 'passed', rounds: 5, finished: true });
});

test('stops at `rounds`, and puts the globals back', async () => {
  const globals = () => [Math, Date, performance, process].flatMap((it) => [it, it.random, it.now, it.exit, it.hrtime]);
  const before = globals();
  const file = writeJob(sourceOf({ map: 'return round === 4 ? Math.random() : 0;' }));
  expect(await checkJob(file, { rounds: 3 })).toMatchObject({ status: 'passed', rounds: 3, finished: false });
  expect(await checkJob(file, { rounds: 4 })).toMatchObject({ status: 'failed' });
  globals().forEach((value, i) => expect(value).toBe(before[i]));
});

test('an exception in a rebuilt task is part of the finding, with its line', async () => {
  const file = writeJob(sourceOf({ initialize: 'this.w = [1]', update: 'total += this.w[0]' }));
  const { finding } = await checkJob(file);
  expect(finding.thrown).toMatchObject({ name: 'TypeError', stack: expect.stringContaining(`${file}:18:`) });
});

test('a finding exits 1, with the round, the task, the value and the fix', async () => {
  const file = writeJob(
    sourceOf({ mapper: 'n = 0', map: 'return { v: [0, index && this.n++] };', update: 'total = 1' }),
  );
  const { code, stdout } = await imru(['check', file]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^MAPPER_STATE: round 2, partition 1: map\(\) .*\n {2}output\.v\[1\] is 0, not 1\n/);
  expect(stdout).toMatch(/Fix: .*snapshot\(\)/);
});

test('a job that exits has failed, whatever its code', async () => {
  const file = writeJob(sourceOf({ map: "console.log('bye'); process.exit(0);" }));
  const { code, report } = await imru(['check', file, '--json']);
  expect(code).toBe(1);
  expect(report.error).toMatchObject({ code: 'TASK_FAILED', message: expect.stringContaining('round 1, partition 0') });
});

test('an example passes with the flags given, and leaves no run folder', async () => {
  const cwd = scratch();
  const flags = ['--set', 'iterations=3', '--partitions', '2', '--seed', '1', '--json'];
  const { code, report } = await imru(['check', example('broadcast-reduce.ts'), ...flags], { cwd });
  expect(code).toBe(0);
  expect(report).toMatchObject({ status: 'passed', job: 'broadcast-reduce', rounds: 3, partitions: 2, finished: true });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each(['estimate-pi.js', 'injected-service.ts', 'mapper-count.ts'])('the example %s passes', async (file) => {
  const { status, finding, error } = await checkJob(example(file), { rounds: 2 });
  expect(finding ?? error).toBeUndefined();
  expect(status).toBe('passed');
});

test.each(['kmeans', 'job.ts'])('k-means passes as %s', async (job) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'job.ts'), "export { kmeans as default } from 'imru/ml';");
  const rows = Array.from({ length: 200 }, (_, i) => `${(i * 37) % 101},${(i * i) % 89}`);
  writeFileSync(join(cwd, 'points.csv'), ['x,y', ...rows].join('\n'));
  const flags = ['--set', 'file=points.csv', '--set', 'k=4', '--partitions', '2', '--rounds', '10'];
  const { code, stdout } = await imru(['check', job, ...flags], { cwd });
  expect(stdout).toMatch(/^kmeans passed: \d+ rounds on 2 partitions/);
  expect(code).toBe(0);
});

test.each([
  [['absent.ts'], 'there is no file'],
  [[example('broadcast-reduce.ts'), '--rounds', '0'], '--rounds'],
  [[example('broadcast-reduce.ts'), '--set', 'nope=1'], 'unknown parameter "nope"'],
])('bad usage exits 2: %j', async (args, message) => {
  const { code, stderr } = await imru(['check', ...args]);
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});
