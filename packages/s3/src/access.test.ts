import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { currentAccess } from '#s3/access.js';
import { project } from '../../../test/functional/harness.js';

const HOUR_MS = 3_600_000;
const stub = (env) => Object.entries(env).forEach(([name, value]) => vi.stubEnv(name, value));
afterEach(() => void vi.unstubAllEnvs().useRealTimers());

test("a container's role is asked once, and again shortly before its keys expire or when they are refused", async () => {
  let [count, isDown] = [0, false];
  const server = createServer((_, response) => {
    if (isDown) return response.writeHead(400).end('{}');
    const Expiration = new Date(Date.now() + HOUR_MS);
    response.end(JSON.stringify({ AccessKeyId: `key${++count}`, SecretAccessKey: 's', Token: 't', Expiration }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const AWS_CONTAINER_CREDENTIALS_FULL_URI = `http://127.0.0.1:${server.address().port}/role`;
  stub({ AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined, AWS_CONTAINER_CREDENTIALS_FULL_URI });
  vi.useFakeTimers({ toFake: ['Date'] });
  const keys = async (refused?) =>
    (await Promise.all([currentAccess(refused), currentAccess(refused)])).map((it) => it.credentials.accessKeyId);

  expect(await keys()).toEqual(['key1', 'key1']);
  vi.setSystemTime(Date.now() + 0.9 * HOUR_MS);
  expect(await keys()).toEqual(['key1', 'key1']);
  vi.setSystemTime(Date.now() + 0.05 * HOUR_MS);
  expect(await keys()).toEqual(['key2', 'key2']);
  const { id } = await currentAccess();
  expect(await keys(id)).toEqual(['key3', 'key3']);
  expect(await keys(id)).toEqual(['key3', 'key3']);

  isDown = true;
  vi.setSystemTime(Date.now() + 0.95 * HOUR_MS);
  expect(await keys()).toEqual(['key3', 'key3']);
  isDown = false;
  vi.setSystemTime(Date.now() + 0.01 * HOUR_MS);
  expect(await keys()).toEqual(['key4', 'key4']);
});

test('the endpoint and the region come from the environment, or else from the profile', async () => {
  const config = `[default]\nregion=eu-north-1\nendpoint_url=http://127.0.0.1:1/all\nservices=lab
[services lab]\ns3 =\n  endpoint_url = http://127.0.0.1:1/s3\n`;
  stub({ AWS_CONFIG_FILE: join(project({ config }), 'config'), AWS_ENDPOINT_URL: undefined });
  expect(await currentAccess()).toMatchObject({ region: 'eu-north-1', endpoint: 'http://127.0.0.1:1/s3' });
  stub({ AWS_DEFAULT_REGION: 'us-west-2', AWS_ENDPOINT_URL: 'http://127.0.0.1:1/a' });
  expect(await currentAccess()).toMatchObject({ region: 'us-west-2', endpoint: 'http://127.0.0.1:1/a' });
  stub({ AWS_REGION: 'sa-east-1', AWS_ENDPOINT_URL_S3: 'http://127.0.0.1:1/b' });
  expect(await currentAccess()).toMatchObject({ region: 'sa-east-1', endpoint: 'http://127.0.0.1:1/b' });
  stub({ AWS_ENDPOINT_URL_S3: '127.0.0.1:1' });
  await expect(currentAccess()).rejects.toThrow('AWS_ENDPOINT_URL must be a URL such as');
});
