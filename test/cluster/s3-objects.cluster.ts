import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { checkOutput, openFiles, writeOutput } from '#disk';
import { expandFiles } from '#data/expand-files.js';
import { send } from '#s3/send.js';
import { project } from '../functional/harness.js';
import { KEYS } from './rig/minio.js';
import { NO_KEYS, get, makePublic, put, useEnv, useMinio } from './s3-harness.js';

const minio = useMinio();
const MIB = 1024 * 1024;
const expand = async (bucket: string, pattern: string) =>
  (await expandFiles([`${bucket}/${pattern}`], openFiles())).map((path) => path.slice(bucket.length + 1));

test('keys are taken as they are written', async () => {
  const keys = ['a b', 'a+b', 'a%20b', 'данные/数据', "it's (1)!", 'x=1&y=<2>', 'what?#', '[1]*', ' edge ', 'é😀'];
  const bucket = await minio.bucket(Object.fromEntries(keys.map((key) => [`in/${key}`, key])));
  for (const key of keys) {
    expect(existsSync(minio.folderOf(`${bucket}/in/${key}`)), key).toBe(true);
    expect(String(await get(`${bucket}/in/${key}`))).toBe(key);
  }
  expect((await expand(bucket, 'in')).sort()).toEqual(keys.map((key) => `in/${key}`).sort());
});

test('prefixes and globs name what folders and globs do', async () => {
  const names = ['t/part-10.csv', 't/part-2.csv', 't/y=1/a.csv', 't/y=1/b.txt', 't/_SUCCESS', 't/_temporary/0.csv'];
  const files = Object.fromEntries([...names, 't/.hidden.csv', 't2/other.csv', 't.csv'].map((name) => [name, 'x\n']));
  const [bucket, folder] = [await minio.bucket({ ...files, 't/marker/': '' }), project(files)];
  const globs = ['t/*.csv', 't/**/*.csv', 't*/*.csv', 't/part-?.csv', 't/{part-2,y=1/a}.csv', '*.csv', 't/_*', '**'];
  for (const pattern of ['', 't', 't/', 't.csv', 't/part-[0-9].csv', ...globs]) {
    expect(await expand(bucket, pattern), pattern).toEqual(await expand(folder, pattern));
  }
  expect(await expand(bucket, 't')).toEqual(['t/part-2.csv', 't/part-10.csv', 't/y=1/a.csv', 't/y=1/b.txt']);
  await expect(expand(bucket, 't/*.tsv')).rejects.toThrow(`no file matches ${bucket}/t/*.tsv`);
  await expect(expand(bucket, 't/part')).rejects.toThrow(`${bucket}/t/part does not exist`);
  await expect(expand(bucket, 't/marker')).rejects.toThrow('is a folder with no data file in it');
  await put(`${bucket}/t/_delta_log/0.json`, '{}');
  await expect(expand(bucket, 't')).rejects.toThrow(`${bucket}/t is a Delta table`);
});

test('stat, list and ranges', async () => {
  const bytes = randomBytes(9 * MIB + 5);
  const bucket = await minio.bucket({ 'd/big': bytes, 'd/empty': '', 'd/sub/x': 'x' });
  const files = openFiles();
  expect(await files.stat(`${bucket}/d/empty`)).toMatchObject({ kind: 'file', size: 0 });
  expect(await files.stat(`${bucket}/d`)).toMatchObject({ kind: 'folder' });
  await expect(files.stat(`${bucket}/e`)).rejects.toMatchObject({ code: 'ENOENT' });
  expect(await files.list(`${bucket}/d`)).toEqual([
    { path: `${bucket}/d/big`, isFolder: false },
    { path: `${bucket}/d/empty`, isFolder: false },
    { path: `${bucket}/d/sub/`, isFolder: true },
  ]);
  expect(await files.stat(`${bucket}/d/big`)).toEqual(await openFiles().stat(`${bucket}/d/big`));
  expect(await get(`${bucket}/d/empty`)).toHaveLength(0);
  for (const [start, end] of [[], [3, 9], [5, 5], [20_000], [7, 9 * MIB], [9 * MIB, 99 * MIB], [99 * MIB]]) {
    expect((await get(`${bucket}/d/big`, { start, end })).equals(bytes.subarray(start, end))).toBe(true);
  }
});

test('an object that is stored with a content encoding is read as it is stored', async () => {
  const path = `${await minio.bucket()}/packed`;
  await send({ method: 'PUT', path, headers: { 'content-encoding': 'gzip' }, body: Buffer.from('as stored') });
  expect(String(await get(path))).toBe('as stored');
});

test('a replaced or deleted object is DATA_CHANGED, also in the middle of a read', async () => {
  const path = `${await minio.bucket({ x: randomBytes(2 * MIB) })}/x`;
  const files = openFiles();
  const chunks = files.read(path);
  await chunks.next();
  await put(path, randomBytes(2 * MIB));
  await expect(buffer(chunks)).rejects.toMatchObject({
    code: 'DATA_CHANGED',
    message: expect.stringMatching(/was replaced/),
  });
  await send({ method: 'DELETE', path });
  await expect(buffer(files.read(path))).rejects.toMatchObject({
    code: 'DATA_CHANGED',
    message: expect.stringMatching(/was deleted/),
  });
});

test('503s and bodies that are cut short change nothing', async () => {
  const bytes = randomBytes(17 * MIB);
  const bucket = await minio.bucket();
  const tries = new Map<string, number>();
  // A body is cut however often it is asked for, so only a read that goes on from there can end.
  const log = await minio.proxy(({ method, url, headers: { range = '' } }) => {
    const name = method + url + range.replace(/\d+-/, '');
    const count = tries.set(name, (tries.get(name) ?? 0) + 1).get(name);
    if (count === 1) return { status: 503, body: '<Error><Code>SlowDown</Code></Error>' };
    if (count === 2 && url.includes('uploadId') && method === 'POST')
      return { status: 200, body: '<Error><Code>InternalError</Code></Error>' };
    if (range) return { cutAt: count === 2 ? 0 : 200_000 };
    return count === 2 && method === 'GET' ? { cutAt: 100 } : undefined;
  });
  await writeOutput(`${bucket}/in/x`, [bytes.subarray(0, 5), bytes.subarray(5)]);
  expect(log.filter(({ url }) => url.includes('partNumber'))).toHaveLength(6);
  expect(await expand(bucket, 'in')).toEqual(['in/x']);
  expect((await get(`${bucket}/in/x`)).equals(bytes)).toBe(true);
  expect(log.filter(({ isCut }) => isCut).length).toBeGreaterThan(80);
});

test('a server that stays down is S3_FAILED', async () => {
  const log = await minio.proxy(() => ({ status: 503, body: 'down' }));
  useEnv({ AWS_MAX_ATTEMPTS: '3' });
  await expect(expand('s3://any', 'x')).rejects.toMatchObject({
    code: 'S3_FAILED',
    message: expect.stringMatching(/failed 3 times \(503\)/),
  });
  expect(log).toHaveLength(3);
});

test('a write that fails leaves the old object and no parts', async () => {
  const bucket = await minio.bucket({ x: 'old' });
  async function* failing() {
    yield randomBytes(9 * MIB);
    throw new Error('no more');
  }
  await expect(writeOutput(`${bucket}/x`, failing())).rejects.toThrow('no more');
  await checkOutput(`${bucket}/x`, []);
  expect(String(await get(`${bucket}/x`))).toBe('old');
  const { xml } = await send({ method: 'GET', path: bucket, ofBucket: true, query: { uploads: '' } });
  expect(xml).toHaveProperty('Bucket');
  expect(xml).not.toHaveProperty('Upload');
});

test('a wrong secret, an unknown key, no key and a missing bucket each name the fix', async () => {
  const bucket = await minio.bucket({ 'in/x': 'x' });
  for (const pattern of ['in/x', 'in', 'in/*']) {
    await expect(expand('s3://absent', pattern)).rejects.toThrow('has no bucket "absent"; check its name');
  }
  for (const [env, message] of [
    [{ AWS_SECRET_ACCESS_KEY: 'wrong' }, 'the secret key is wrong; check AWS_SECRET_ACCESS_KEY'],
    [{ AWS_ACCESS_KEY_ID: 'wrong' }, 'knows no such access key'],
    [NO_KEYS, 'no credentials were found; set AWS_PROFILE'],
    [{ AWS_PROFILE: 'typo' }, 'the profile "typo" gave no credentials'],
  ] as const) {
    useEnv(env);
    for (const pattern of ['in/x', 'in', 'in/*']) await expect(expand(bucket, pattern)).rejects.toThrow(message);
    await expect(checkOutput(`${bucket}/out`, [])).rejects.toThrow(message);
  }
});

test('a public bucket is read unsigned, with no credentials or with those of another server', async () => {
  const bucket = await minio.bucket({ 'in/x': 'x' });
  await makePublic(bucket);
  const log = await minio.proxy();
  useEnv(NO_KEYS);
  expect(await expand(bucket, 'in')).toEqual(['in/x']);
  expect(log.filter(({ key }) => key)).toEqual([]);
  useEnv({ ...KEYS, AWS_ACCESS_KEY_ID: 'elsewhere' });
  expect(await expand(bucket, 'in')).toEqual(['in/x']);
  expect(String(await get(`${bucket}/in/x`))).toBe('x');
});

test("a bucket's region is learnt from one refusal", async () => {
  const bucket = await minio.bucket({ x: 'x' });
  const log = await minio.proxy();
  useEnv({ AWS_REGION: 'ap-south-1' });
  await get(`${bucket}/x`);
  const regions = log.map(({ headers }) => headers.authorization.split('/')[2]);
  expect(regions).toEqual(['ap-south-1', 'eu-west-2', 'eu-west-2']);
});

test('a profile gives the keys, and they are read again once they are refused', async () => {
  const bucket = await minio.bucket({ x: 'x' });
  const profile = (secret: string) =>
    `[lab]\naws_access_key_id=${KEYS.AWS_ACCESS_KEY_ID}\naws_secret_access_key=${secret}\n`;
  const file = join(project({ keys: profile('outdated') }), 'keys');
  useEnv({ ...NO_KEYS, AWS_PROFILE: 'lab', AWS_SHARED_CREDENTIALS_FILE: file });
  await expect(get(`${bucket}/x`)).rejects.toThrow('the secret key is wrong');
  await writeOutput(file, profile(KEYS.AWS_SECRET_ACCESS_KEY));
  expect(String(await get(`${bucket}/x`))).toBe('x');
});
