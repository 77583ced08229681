import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { example, imru, start } from './harness.js';

const runExample = (file, ...flags) => imru(['run', example(file), '--spares', '0', ...flags]);

test('broadcast-reduce prints its result alone on standard output', async () => {
  const { code, stdout } = await runExample('broadcast-reduce.ts', '--set', 'dims=3', '--evaluators', '1');
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Int32Array(3) [ 1600, 1600, 1600 ]\n' });
});

test('mapper-count counts partitions, not evaluators', async () => {
  const { report } = await runExample('mapper-count.ts', '--partitions', '13', '--evaluators', '2', '--json');
  expect(report.result).toEqual([13, 13, 13]);
});

test('word-count merges what different partitions saw', async () => {
  const lines = 'lines=["To be or","not to be","constructor to"]';
  const { report } = await runExample('word-count.ts', '--set', lines, '--evaluators', '2', '--json');
  expect(Object.fromEntries(report.result)).toEqual({ to: 3, be: 2, or: 1, not: 1, constructor: 1 });
});

test('estimate-pi runs as a script, and to the same result as a job', async () => {
  const script = start(process.execPath, [example('estimate-pi.js')]);
  const { code, stdout, stderr } = await script.ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(readdirSync(`${script.cwd}/.imru/runs`)).toEqual([]);
  const { report } = await runExample('estimate-pi.js', '--evaluators', '1', '--json');
  expect(report.result).toBeCloseTo(Math.PI, 2);
  expect(stdout).toBe(`π is about ${report.result}\n`);
});

test.each([
  ['squared', 20],
  ['huber', 10.5],
])('injected-service with the %s loss finds %d', async (loss, level) => {
  const { report } = await runExample('injected-service.ts', '--set', `loss=${loss}`, '--evaluators', '1', '--json');
  expect(report.result).toBeCloseTo(level, 7);
});

test('injected-service refuses a loss that it does not have', async () => {
  const { code, report } = await runExample('injected-service.ts', '--set', 'loss=x', '--evaluators', '1', '--json');
  expect(code).toBe(2);
  expect(report.error).toEqual({ code: 'BAD_INPUT', message: 'loss must be squared or huber, not "x"' });
});
