import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { localContext } from '#data';
import { openFleet } from '#driver';
import { makePlan } from '#engine/plan.js';
import { createEventLogger } from '#engine/logging.js';
import { runInProcess } from '#engine/testing.js';
import { als, gbt, linear, logistic } from '#ml';
import { send } from '#s3/send.js';
import { cli, imru, jobSource, project, scratch, startImru } from '../functional/harness.js';
import { jobFile } from './harness.js';
import objects from './jobs/objects.js';
import { KEYS } from './rig/minio.js';
import { NO_KEYS, filesWith, get, put, table, useEnv, useMinio, wide } from './s3-harness.js';

const minio = useMinio();
const TWO = ['--evaluators', '2'];

async function succeeds(args: string[], cwd?: string) {
  const outcome = await imru(args, { cwd });
  expect(outcome.code, outcome.stderr).toBe(0);
  return outcome;
}

test('over 1,000 odd keys, some empty or gzipped, give the hash of the same files on disk', async () => {
  const nameOf = (i: number) => `t/${['a b', 'c+d', 'данные'][i % 3]}-${i}.csv`;
  const files = Object.fromEntries(Array.from({ length: 1050 }, (_, i) => [nameOf(i), i % 50 ? table(3, 3 * i) : '']));
  Object.assign(files, { 't/z=1/large.csv.gz': gzipSync(table(40_000)), 't/z=2/large.csv': table(40_000) });
  const [bucket, cwd] = [await minio.bucket(files), project(files)];
  const { report } = await succeeds(['train', 'logistic', `${bucket}/t`, '--label', 'y', ...TWO, '--json'], cwd);
  expect(report.result.rows).toBe(1029 * 3 + 80_000);
  expect(report.resultHash).toBe(
    (await runInProcess(logistic, { params: { file: join(cwd, 't'), label: 'y' } })).resultHash,
  );
  expect(filesWith(cwd, KEYS.AWS_SECRET_ACCESS_KEY)).toEqual([]);
});

test('train, evaluate, predict and export take and write objects, through 503s and cut bodies', async () => {
  const files = { 'in/a.csv': table(6000), 'in/b.csv': table(6000, 6000) };
  const [bucket, cwd] = [await minio.bucket(files), project(files)];
  let count = 0;
  const log = await minio.proxy(() => (++count % 7 === 0 ? { status: 503 } : count % 3 === 0 && { cutAt: 30_000 }));
  const outputs = async (root: string) => {
    const [data, model] = [`${root}/in/*.csv`, `${root}/model.json`];
    await succeeds(['train', 'linear', data, '--label', 'a', '--columns', 'b', ...TWO, '--out', model], cwd);
    await succeeds(['predict', model, data, '--threads', '2', '--out', `${root}/scores.csv`], cwd);
    await succeeds(['export', model, '--onnx', `${root}/model.onnx`], cwd);
    const { stdout } = await succeeds(['evaluate', model, data, ...TWO, '--json'], cwd);
    const written = ['model.json', 'scores.csv', 'model.onnx'].map(async (name) =>
      String(await get(`${root}/${name}`)),
    );
    return [stdout, ...(await Promise.all(written))];
  };
  expect(await outputs(bucket)).toEqual(await outputs(cwd));
  expect(log.some(({ isCut }) => isCut)).toBe(true);
  const refused = await imru(['train', 'linear', `${bucket}/in`, '--label', 'a', '--out', `${bucket}/in/b.csv`]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('would overwrite the input') });
});

test('ALS on objects gives the bits of the same files', async () => {
  const ratings = (file: number) =>
    `user,item,rating\n${Array.from({ length: 200 }, (_, i) => `u${file}-${i % 10},i${i % 23},${1 + (i % 5)}\n`).join('')}`;
  const files = Object.fromEntries([0, 1, 2].map((i) => [`r/${i}.csv`, ratings(i)]));
  const [bucket, cwd] = [await minio.bucket(files), project(files)];
  const { report } = await succeeds(['train', 'als', `${bucket}/r`, '--rank', '2', ...TWO, '--json'], cwd);
  expect(report.resultHash).toBe((await runInProcess(als, { params: { file: join(cwd, 'r'), rank: 2 } })).resultHash);
});

test('a wrong secret is bad input, and is not printed', async () => {
  const bucket = await minio.bucket({ 'x.csv': table(9) });
  useEnv({ AWS_SECRET_ACCESS_KEY: 'mistyped' });
  const { code, stderr } = await imru(['train', 'logistic', `${bucket}/x.csv`, '--label', 'y']);
  expect(code).toBe(2);
  expect(stderr).toContain(`cannot read ${bucket}/x.csv: the secret key is wrong`);
  expect(stderr).not.toContain('mistyped');
});

test('no plan reads much of a Parquet table', async () => {
  const bytes = wide(60_000);
  const file = `${await minio.bucket({ 't.parquet': bytes })}/t.parquet`;
  const log = await minio.proxy();
  for (const [job, params] of [
    [linear, { label: 'x0' }],
    [logistic, { label: 'y', oneHot: ['kind'], dropMissing: true }],
    [gbt, { label: 'y' }],
  ] as const) {
    await makePlan(
      job,
      { params: { file, ...params } },
      createEventLogger(() => {}),
    );
    expect(
      log.splice(0).reduce((total, it) => total + it.bytes, 0),
      job.name,
    ).toBeLessThan(0.12 * bytes.length);
  }
});

test('trees on Parquet objects are those of the files, with folds, after kills, and from held data', async () => {
  const files = { 't/0.parquet': wide(17_000), 't/1.parquet': wide(17_000, 17_000), 'v.parquet': wide(500, 7) };
  const [bucket, folder] = [await minio.bucket(files), project(files)];
  const log = await minio.proxy();
  const fleet = await openFleet({ evaluators: 2, home: scratch() });
  onTestFinished(() => fleet.close());
  const paramsOf = (root: string, more) => ({
    file: `${root}/t`,
    label: 'y',
    trees: 3,
    rowFraction: 0.5,
    ...more?.(root),
  });
  const check = async (more?, options?) => {
    const { resultHash, metrics, rounds } = await runInProcess(gbt, { params: paramsOf(folder, more) });
    const report = await fleet.run(gbt, { params: paramsOf(bucket, more), ...options });
    expect(report).toMatchObject({ resultHash, metrics, rounds });
    return report;
  };
  await check();
  log.length = 0;
  await check(() => ({ folds: 2, patience: 2 }));
  expect(log.filter(({ headers }) => headers.range)).toMatchObject([{ url: expect.stringMatching(/\/t$/) }]);
  const fault = ['kill:task=0,at=map,call=2', 'kill:task=1,at=map,call=9,attempts=2'];
  const { counts } = await check((root) => ({ validate: `${root}/v.parquet` }), { fault, checkpointIntervalMs: 0 });
  expect(counts.failedEvaluators).toBe(2);
});

test("a job's own loader is held to the plan's versions, also in a resume, and writes partitions", async () => {
  const bucket = await minio.bucket({ 'in/a': 'one', 'in/b': 'three' });
  const sets = ['prefix=in', 'gate=gate', 'out=out/'].flatMap((it) => ['--set', it.replace('=', `=${bucket}/`)]);
  const run = startImru(['run', jobFile('objects.js'), ...sets, ...TWO, '--run-id', 'r', '--json']);
  await run.printed(/held/);
  await put(`${bucket}/in/b`, 'other');
  await put(`${bucket}/gate`, 'open');
  const error = { code: 'DATA_CHANGED', message: expect.stringContaining(`${bucket}/in/b was replaced`) };
  expect(JSON.parse((await run.ended).stdout).error).toMatchObject(error);
  expect((await imru(['resume', 'r', '--json'], { cwd: run.cwd })).report.error).toMatchObject(error);
  await put(`${bucket}/in/b`, 'three');
  expect((await succeeds(['resume', 'r', '--json'], run.cwd)).report.result).toBe(8);
  const written = await localContext().files.list(`${bucket}/out`);
  expect(written.map(({ path }) => path)).toEqual([0, 1].map((i) => `${bucket}/out/part-0000${i}.txt`));
  expect(String(await get(written[1].path))).toBe('three');
});

test('an evaluator expands globs itself, and readTable works in a task', async () => {
  const files = { 'a.csv': 'x\n1\n', 'b.csv': 'x\n2\n', 'c.txt': '' };
  const head = `import { readTable } from 'imru/data';
async function valuesIn(glob) {
  for await (const { values } of readTable({ files: [glob] })) return [...values];
}`;
  const glob = `${await minio.bucket(files)}/*.csv`;
  const job = jobSource(`[await valuesIn('${glob}'), (await context.files.list('*.csv')).length]`, { head });
  const { report } = await succeeds(['run', 'job.js', '--json'], project({ ...files, 'job.js': job }));
  expect(report.result).toEqual([[1, 2], 2]);
});

test('a fleet reads an object again only when it has changed', async () => {
  const bucket = await minio.bucket({ 'in/a': 'one', 'in/b': 'three' });
  const log = await minio.proxy();
  const warnings = [];
  const fleet = await openFleet({ evaluators: 1, home: scratch() });
  onTestFinished(() => fleet.close());
  const onEvent = (event) => event.level === 'warn' && warnings.push(event.message);
  const run = async () => {
    const { result } = await fleet.run(objects, { params: { prefix: `${bucket}/in` }, onEvent });
    return [result, log.splice(0).filter(({ status }) => status === 206).length];
  };
  expect([await run(), await run()]).toEqual([
    [8, 2],
    [8, 0],
  ]);
  await put(`${bucket}/in/a`, 'eleven');
  expect(await run()).toEqual([11, 1]);
  expect(warnings).toEqual([]);
});

test("a role's keys are renewed when they expire in a run, and never stored", async () => {
  const bucket = await minio.bucket({ 'in/a': 'one', 'in/b': 'three' });
  const config = `[default]\nrole_arn=arn:aws:iam::000000000000:role/reader\nsource_profile=own\nregion=eu-west-2
[profile own]\naws_access_key_id=${KEYS.AWS_ACCESS_KEY_ID}\naws_secret_access_key=${KEYS.AWS_SECRET_ACCESS_KEY}\n`;
  const expired = new Set();
  const log = await minio.proxy(
    ({ key }) => expired.has(key) && { status: 400, body: '<Error><Code>ExpiredToken</Code></Error>' },
  );
  const env = { ...NO_KEYS, AWS_CONFIG_FILE: join(project({ config }), 'config') };
  const sets = ['--set', `prefix=${bucket}/in`, '--set', `gate=${bucket}/gate`];
  const run = startImru(['run', jobFile('objects.js'), ...sets, ...TWO, '--json'], { env });
  await run.printed(/held/);
  const { key, headers } = log.find(({ url }) => url.includes('list-type'));
  expired.add(key);
  await put(`${bucket}/gate`, 'open');
  const { stdout, stderr } = await run.ended;
  expect(JSON.parse(stdout).result, stderr).toBe(8);
  const readers = log.filter((it) => it.headers['if-match']).map((it) => it.key);
  expect(readers.at(-1)).not.toBeOneOf([key, KEYS.AWS_ACCESS_KEY_ID, undefined]);
  expect(log.filter(({ method }) => method === 'POST')).toHaveLength(2);
  expect(filesWith(run.cwd, headers['x-amz-security-token'])).toEqual([]);
  expect(stderr).not.toMatch(/warning/i);
});

test('a pipeline and its sweep read and write objects, and run again only what has changed', async () => {
  const bucket = await minio.bucket({ 'in/a.csv': table(300), 'new.csv': table(50, 900) });
  const cwd = project({
    'sweep.yaml': `job: logistic\nparams: { file: "${bucket}/in/*.csv", label: y }\nspace: { l2: { values: [0.1, 1] } }\nobjective: { metric: loss }\nmaxTrials: 2\n`,
    'flow.yaml': `steps:
  tune: { sweep: sweep.yaml, report: "${bucket}/tuned.json" }
  fit: { job: linear, params: { file: "${bucket}/in", label: a, columns: [b] }, out: "${bucket}/m/model.json" }
  score:
    command: ${JSON.stringify([process.execPath, cli, 'predict', `${bucket}/m/model.json`, `${bucket}/new.csv`, '--out', `${bucket}/p.csv`])}
    inputs: ["${bucket}/m/", "${bucket}/new.csv"]
    outputs: ["${bucket}/p.csv"]\n`,
  });
  const statuses = async (...flags: string[]) => {
    const { steps } = (await succeeds(['pipeline', 'flow.yaml', ...TWO, '--json', ...flags], cwd)).report;
    return ['tune', 'fit', 'score'].map((name) => steps[name].status).join();
  };
  expect(await statuses()).toBe('succeeded,succeeded,succeeded');
  expect(String(await get(`${bucket}/p.csv`)).split('\n')).toHaveLength(52);
  await put(`${bucket}/in/a.csv`, table(300));
  expect(await statuses()).toBe('cached,cached,cached');
  await send({ method: 'DELETE', path: `${bucket}/p.csv` });
  expect(await statuses()).toBe('cached,cached,succeeded');
  await put(`${bucket}/in/b.csv`, table(30, 300));
  expect(await statuses('--dry-run')).toBe('pending,pending,pending');

  await succeeds(['sweep', 'sweep.yaml', ...TWO, '--out', `${bucket}/best.json`, '--csv', `${bucket}/trials.csv`], cwd);
  expect(JSON.parse(String(await get(`${bucket}/best.json`))).rows).toBe(330);
  expect(String(await get(`${bucket}/trials.csv`)).split('\n')).toHaveLength(4);
  writeFileSync(
    join(cwd, 'flow.yaml'),
    readFileSync(join(cwd, 'flow.yaml'), 'utf8').replaceAll('/new.csv', '/typo.csv'),
  );
  expect((await imru(['pipeline', 'flow.yaml'], { cwd })).stderr).toContain(`there is no ${bucket}/typo.csv`);
});
