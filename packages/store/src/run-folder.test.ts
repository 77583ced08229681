import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { RunFolder } from './run-folder.js';
import { readStatus } from './status.js';

const record = { job: 'j', module: 'file:///j.js', createdAt: 1, cwd: '/', platform: 'p', partitions: 1, settings: {} };
const bundle = { code: 'code', sourceMap: 'map' };
const plan = { params: { rate: -0 }, seed: 3, inMemory: false, parts: [Buffer.of(1)] };
const create = (folder: RunFolder) => folder.create(record, bundle, plan);

test('a run comes back as it was created, in a folder that only its owner can enter', async () => {
  const folder = new RunFolder(scratch(), 'r');
  await create(folder);
  expect(folder.readRecord()).toEqual({ ...record, format: 1, runId: 'r' });
  expect([folder.readBundle(), await folder.readPlan()]).toEqual([bundle, plan]);
  expect(statSync(folder.path).mode & 0o777).toBe(0o700);
});

test('a plan keeps the versions of any number of objects', async () => {
  const objects = Array.from({ length: 12_000 }, (_, i) => ({ realPath: `s3://bucket/${i}`, etag: 'e'.repeat(99) }));
  const folder = new RunFolder(scratch(), 'r');
  await folder.create(record, bundle, { ...plan, objects });
  expect(await folder.readPlan()).toEqual({ ...plan, objects });
});

test('of two creations at once, one is refused and harms nothing', async () => {
  const folder = new RunFolder(scratch(), 'r');
  const [first, second] = await Promise.allSettled([create(folder), create(folder)]);
  expect([first.status, second.reason.code]).toEqual(['fulfilled', 'RUN_LOCKED']);
  await expect(create(folder)).rejects.toMatchObject({ code: 'RUN_EXISTS' });
  expect(await folder.readPlan()).toEqual(plan);
});

test('a new run inherits nothing from a removal that was cut short', async () => {
  const folder = new RunFolder(scratch(), 'r');
  const release = await create(folder);
  folder.writeOutcome({ status: 'succeeded' });
  release();
  folder.requestCancel();
  writeFileSync(join(folder.file('checkpoints'), '0000000005.ckpt'), '');
  rmSync(folder.file('run.json'));
  await create(folder);
  expect(await readStatus(folder)).toMatchObject({ status: 'running', checkpointRound: undefined });
  expect(folder.cancelRequested).toBe(false);
});

test('a run is removed only when idle, and neither a lock nor a cancel brings it back', async () => {
  const folder = new RunFolder(scratch(), 'r');
  const release = await create(folder);
  expect(() => folder.removeIdle()).toThrow('has a driver already');
  release();
  folder.removeIdle();
  folder.requestCancel();
  expect(() => folder.lock.take()).toThrow('ENOENT');
  expect(readdirSync(dirname(folder.path))).toEqual([]);
});

test('the status follows the lock and the outcome', async () => {
  const folder = new RunFolder(scratch(), 'r');
  const statuses = [];
  const look = async () => statuses.push((await readStatus(folder)).status);
  const release = await create(folder);
  await look();
  release();
  await look();
  const releaseAgain = folder.lock.take();
  folder.writeOutcome({ status: 'failed' });
  releaseAgain();
  await look();
  folder.lock.take();
  await look();
  expect(statuses).toEqual(['running', 'interrupted', 'failed', 'running']);
});

test.each([
  ['{"format":2}', /has format 2, but this imru reads format 1/],
  ['null', /is damaged/],
  ['{"format":', /is damaged/],
])('a run.json of %s is refused', async (text, message) => {
  const folder = new RunFolder(scratch(), 'r');
  await create(folder);
  writeFileSync(folder.file('run.json'), text);
  expect(() => folder.readRecord()).toThrow(message);
});

test.each(['', '..', 'a/b', '-r', 'a\n', 'x'.repeat(101)])('%j is no run id', (runId) => {
  expect(() => new RunFolder('/store', runId)).toThrow('cannot be a run id');
});
