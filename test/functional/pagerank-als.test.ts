import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { als, loadModel, pagerank } from '#ml';
import { cli, project, start } from './harness.js';

const lines = (length, line) => Array.from({ length }, (_, i) => line(i)).join('\n');
const FILES = {
  'edges.txt': lines(400, (i) => `v${(i * i) % 41} v${(i * 7) % 53}`),
  'ratings.csv': `who,what,stars\n${lines(400, (i) => `u${i % 23},i${(i * 5) % 19},${1 + ((i * i) % 5)}`)}`,
  'vertices.txt': 'v1\nnowhere\nv7\n',
  'pairs.csv': 'what,who\ni3,u1\ni3,nobody\n',
};
const imru = (cwd, ...args) => start(process.execPath, [cli, ...args], { cwd }).ended;

test.each([
  ['pagerank', pagerank, 'edges.txt', {}],
  ['als', als, 'ratings.csv', { rank: 3 }],
])('%s passes the check, and gives one hash on 1 and 3 evaluators with a kill', async (_, job, file, own) => {
  const cwd = project(FILES);
  const params = { file: join(cwd, file), maxRounds: 6, ...own };
  const options = { params, partitions: 4, home: join(cwd, '.imru') };
  const clean = await run(job, { ...options, evaluators: 1 });
  const killed = await run(job, { ...options, evaluators: 3, fault: ['kill:task=2,at=map,call=4'] });
  expect(killed.counts.failedEvaluators).toBe(1);
  expect(killed.resultHash).toBe(clean.resultHash);

  const settings = Object.entries(params).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  const { code, stdout, stderr } = await imru(cwd, 'check', job.name, '--partitions', '4', ...settings);
  expect(code, stdout + stderr).toBe(0);
});

test('train pagerank saves ranks that predict looks up', async () => {
  const cwd = project(FILES);
  const trained = await imru(cwd, 'train', 'pagerank', 'edges.txt', '--damping', '0.5', '--out', 'model.json');
  expect(trained.stdout, trained.stderr).toMatch(/vertex +rank\n[^]*53 vertices, 400 edges/);
  const { ranks } = loadModel(join(cwd, 'model.json'), 'pagerank').result;
  const { stdout, stderr } = await imru(cwd, 'predict', 'model.json', 'vertices.txt');
  expect(stdout).toBe(`vertex,rank\nv1,${ranks.v1}\nnowhere,\nv7,${ranks.v7}\n`);
  expect(stderr).toMatch(/vertices that the model lacks: 1/);
});

test('train pagerank says why it has no --validate', async () => {
  const { code, stderr } = await imru(project(FILES), 'train', 'pagerank', 'edges.txt', '--validate', 'edges.txt');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/PageRank predicts nothing/)]);
});

test("train als saves factors that predict applies, by the training file's column names", async () => {
  const cwd = project(FILES);
  const flags = ['--rank', '2', '--columns', 'who,what', '--validate', 'ratings.csv', '--out', 'model.json'];
  const trained = await imru(cwd, 'train', 'als', 'ratings.csv', ...flags);
  expect(trained.stdout, trained.stderr).toMatch(/400 ratings of 19 items by 23 users/);
  const { users, items, mean } = loadModel(join(cwd, 'model.json'), 'als').result;
  const rating = users.u1[0] * items.i3[0] + users.u1[1] * items.i3[1];
  const { stdout, stderr } = await imru(cwd, 'predict', 'model.json', 'pairs.csv');
  expect(stdout).toBe(`user,item,prediction\nu1,i3,${rating}\nnobody,i3,${mean}\n`);
  expect(stderr).toMatch(/unknown user or item: 1/);
});
