import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resume, run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { linear } from '#ml';
import { storedAlgorithm } from '#store/algorithm.js';
import { RunFolder } from '#store/run-folder.js';
import { jobSource, project } from './harness.js';

const JOB = `import { defineJob, done, next, sum } from 'imru';
class Mapper { map() { return 1; } }
class Update {
  initialize() { return next(0, { metrics: { first: NaN } }); }
  update(_, { round }) { return round < 4 ? next(0, { metrics: { round } }) : done(0, { metrics: { last: 9 } }); }
}
export default defineJob({ module: import.meta.url, partitions: 1, map: Mapper, reduce: sum, update: Update });`;

/** Makes a file of a run's folder as it was before it had `field`. */
function forget(home, runId, file, field) {
  const path = join(home, 'runs', runId, file);
  const { [field]: forgotten, ...rest } = JSON.parse(readFileSync(path, 'utf8'));
  expect(forgotten).toBeDefined();
  writeFileSync(path, JSON.stringify(rest));
}

test('a report has the last value of each metric: failed, resumed, finished and older runs too', async () => {
  const home = project({ 'job.js': JOB });
  const options = { home, spares: 0, maxRetries: 0 };
  const doomed = run(join(home, 'job.js'), { ...options, runId: 'r', fault: 'throw:task=0,at=map,call=3' });
  expect((await doomed.catch((error) => error.report)).metrics).toEqual({ first: NaN, round: 2 });
  const all = { first: NaN, round: 3, last: 9 };
  expect((await resume('r', options)).metrics).toEqual(all);
  expect((await resume('r', options)).metrics).toEqual(all);
  forget(home, 'r', 'outcome.json', 'metrics');
  expect((await resume('r', options)).metrics).toEqual(all);
});

test("run.json names an algorithm, and no user's job passes for one, in older folders either", async () => {
  const impostor = 'packages/ml/dist/linear/job.js';
  const home = project({ [impostor]: jobSource('1', { parts: "name: 'linear'" }) });
  const data = [{ rows: [[1], [2], [4]], labels: [1, 2, 3] }];
  const { metrics } = await run(linear, { home, spares: 0, runId: 'ours', data });
  expect((await runInProcess(linear, { data })).metrics).toEqual(metrics);
  await run(join(home, impostor), { home, spares: 0, runId: 'theirs' });
  const kinds = () => ['ours', 'theirs'].map((runId) => storedAlgorithm(new RunFolder(home, runId)));
  expect(kinds()).toEqual(['linear', undefined]);
  for (const runId of ['ours', 'theirs']) forget(home, runId, 'run.json', 'algorithm');
  expect(kinds()).toEqual(['linear', undefined]);
});
