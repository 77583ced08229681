import { readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { checkJob } from '#driver/check.js';
import { linear, loadModel, logistic } from '#ml';
import { imru, project, root } from './harness.js';

const line = (i) => {
  const [x, y] = [Math.sin(i), Math.cos(i * i)];
  return `${x},${100 * y},${['=low', 'mid', 'top'][Math.round(1 + (x + y + Math.sin(7 * i)) / 3)]}\n`;
};
const table = (from, to) => `x,y,kind\n${Array.from({ length: to - from }, (_, i) => line(from + i)).join('')}`;
const FILES = { 'parts/1.csv': table(0, 150), 'parts/2.csv': table(150, 300), 'held-out.csv': table(300, 400) };

test.each([
  ['logistic', logistic, { label: 'kind' }],
  ['linear', linear, { label: 'y', oneHot: ['kind'] }],
])('%s passes the check, and gives one hash on 1 and 3 evaluators with a kill', async (_, job, own) => {
  const home = project(FILES);
  const params = { file: join(home, 'parts'), validate: join(home, 'held-out.csv'), ...own };
  const options = { params, partitions: 5 };
  const clean = await run(job, { ...options, home, evaluators: 1, spares: 0 });
  const killed = await run(job, { ...options, home, evaluators: 3, fault: ['kill:task=3,at=map,call=3'] });
  expect(clean.result.rows).toBe(300);
  expect(killed.counts.failedEvaluators).toBe(1);
  expect(killed.resultHash).toBe(clean.resultHash);
  const { finding, error, finished } = await checkJob(job, options);
  expect({ finding, error, finished }).toEqual({ finished: true });
});

test('from files to predictions, by way of a failed run, a resume and a second start', async () => {
  const cwd = project({ ...FILES, 'new.csv': 'note;Y;x\na;-90;-0,9\nb;;1\nc;90;0,9\n' });
  const train = ['train', 'logistic', 'parts/*.csv', '--label', 'kind', '--spares', '0', '--out'];
  const doom = ['--run-id', 'a', '--max-retries', '0', '--fault', 'throw:task=0,at=map,call=3'];
  expect((await imru([...train, 'model.json', '--validate', 'held-out.csv', ...doom], { cwd })).code).toBe(1);
  expect(readdirSync(cwd).filter((name) => name.includes('model'))).toEqual([]);

  expect((await imru(['resume', 'a', '--out', 'held-out.csv'], { cwd })).stderr).toMatch(/would overwrite the input/);
  const resumed = await imru(['resume', 'a', '--out', 'model.json'], { cwd });
  expect(resumed.stdout).toMatch(/feature +=low +mid +top\n[^]*300 rows, 3 classes\n.*\nvalidationAccuracy 0\.\d+/);
  expect(loadModel(join(cwd, 'model.json')).schema).toMatchObject({ format: 'csv', label: { name: 'kind' } });

  const { report } = await imru([...train, 'again.json', '--init', 'model.json', '--json'], { cwd });
  expect(report.rounds).toBe(2);
  expect(loadModel(join(cwd, 'again.json')).result).toEqual(report.result);

  writeFileSync(join(cwd, 'out.csv'), 'earlier');
  const refused = await imru(['predict', 'model.json', 'new.csv', '--out', 'out.csv'], { cwd });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/line 3/)]);
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toBe('earlier');
  const { stdout } = await imru(['predict', 'model.json', 'new.csv', '--drop-missing'], { cwd });
  expect(stdout).toMatch(/^prediction,probability_=low,probability_mid,probability_top\n"'=low",0\..*\n,,,\ntop,.*\n$/);
});

test.each([
  ['train linear parts --label y --out link.csv', /would overwrite the input .*2\.csv/],
  ['train linear parts --label y --out absent/model.json', /its folder does not exist/],
  ['predict model.json held-out.csv --out model.json', /would overwrite the input/],
])('%s is refused before it starts', async (command, message) => {
  const model = readFileSync(join(root, 'packages/ml/src/model/format-1/kmeans.json'), 'utf8');
  const cwd = project({ ...FILES, 'model.json': model });
  symlinkSync('parts/2.csv', join(cwd, 'link.csv'));
  const { code, stderr } = await imru(command.split(' '), { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(readdirSync(cwd).sort()).toEqual(['held-out.csv', 'link.csv', 'model.json', 'parts']);
});
