import { expect, test } from 'vitest';
import { prepareJob } from '#driver/bundle/prepare-job.js';
import { FileServer } from '#driver/shell/file-server.js';
import { evaluate, gbt } from '#ml';

async function accessFor(params, code, network?) {
  const server = new FileServer({ params, seed: 0, inMemory: false, parts: [] }, '/', code);
  const [{ access, error }] = await server.answer({ id: 0, operation: 'access', path: '', start: 0, end: 0 }, network);
  return error?.message ?? access.credentials?.accessKeyId ?? access.lack;
}

test('another host gets the credentials only on an encrypted link, and for a run that names a bucket', async () => {
  const [key, encrypted] = [process.env.AWS_ACCESS_KEY_ID, { keys: {} }];
  expect(await accessFor({}, '')).toBe(key);
  expect(await accessFor({ file: ['s3://data/x'] }, '', encrypted)).toBe(key);
  expect(await accessFor({}, 'write(`s3://${bucket}/out`)', encrypted)).toBe(key);
  expect(await accessFor({ file: 's3://data/x' }, '', {})).toMatch('leave out --no-encryption');
  for (const job of [gbt, evaluate]) {
    const { code } = (await prepareJob(job)).bundle;
    expect(await accessFor({ file: 'x.csv' }, code, encrypted)).toMatch('its hosts get no access to S3');
    expect(code).not.toContain('AWS4-HMAC');
  }
});
