import { expect, test } from 'vitest';
import { imru, jobSource, project } from './harness.js';

const ONE = ['--evaluators', '1', '--spares', '0'];

test("a string past V8's limit is not retried, and no resume is offered", async () => {
  const cwd = project({ 'job.js': jobSource("'x'.repeat(2 ** 30)") });
  const { report, stderr } = await imru(['run', 'job.js', '--run-id', 'r', '--json', ...ONE], { cwd });
  expect(report.counts.attempts).toBe(1);
  expect(report.error).toMatchObject({ code: 'TASK_FAILED', message: expect.stringContaining('a limit of Node') });
  expect(stderr + (await imru(['status', 'r'], { cwd })).stdout).not.toContain('imru resume');
});

test('after a job has thrown, nobody is told that a resume would run mended code', async () => {
  const cwd = project({ 'job.js': jobSource("Promise.reject(new Error('a bug'))") });
  const { stderr } = await imru(['run', 'job.js', '--max-retries', '0', ...ONE], { cwd });
  expect(stderr).toMatch(/start a new run once it is mended[^]*To try the same code again: node \S+imru resume/);
});

test('a run that loses its folder and then fails offers no resume', async () => {
  const head = "import { rmSync } from 'node:fs';";
  const map = "(rmSync('.imru', { recursive: true, maxRetries: 9 }), Promise.reject(new Error('a bug')))";
  const cwd = project({ 'job.js': jobSource(map, { head }) });
  const flags = ['--json', '--partitions', '1', '--max-retries', '0', ...ONE];
  const { report, stderr } = await imru(['run', 'job.js', ...flags], { cwd });
  expect(report.error).toMatchObject({ code: 'RETRIES_EXHAUSTED', folderLost: true });
  expect(stderr).not.toContain('imru resume');
});
