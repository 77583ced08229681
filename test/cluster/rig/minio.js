import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { AWS_GUARD } from '../../aws-guard.js';
import { until, watch } from './host.js';

export const KEYS = { AWS_ACCESS_KEY_ID: 'imru-test-key', AWS_SECRET_ACCESS_KEY: 'imru/test+secret-0f3a9c' };
export const MINIO_ENV = {
  MINIO_ROOT_USER: KEYS.AWS_ACCESS_KEY_ID,
  MINIO_ROOT_PASSWORD: KEYS.AWS_SECRET_ACCESS_KEY,
  MINIO_SITE_REGION: 'eu-west-2',
  MINIO_UPDATE: 'off',
  MINIO_BROWSER: 'off',
  MINIO_CALLHOME_ENABLE: 'off',
};

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Starts the `minio` of the PATH on loopback. `env` leads a client to it. */
export async function startMinio() {
  const folder = mkdtempSync(join(tmpdir(), 'minio-'));
  const spare = createServer();
  const port = await listen(spare);
  await once(spare.close(), 'close');
  const args = ['server', join(folder, 'data'), '--address', `127.0.0.1:${port}`];
  const server = watch(spawn('minio', args, { env: { PATH: process.env.PATH, HOME: folder, ...MINIO_ENV } }));
  const endpoint = `http://127.0.0.1:${port}`;
  const isReady = async () => (await fetch(`${endpoint}/minio/health/cluster`).catch(() => {}))?.ok;
  const stopped = server.ended.then(({ stderr }) => Promise.reject(new Error(`minio stopped: ${stderr}`)));
  await Promise.race([until('minio', isReady), stopped]);
  return {
    port,
    /** It keeps each object in a folder that is named as the key. */
    data: join(folder, 'data'),
    env: { ...AWS_GUARD, ...KEYS, AWS_ENDPOINT_URL: endpoint },
    async close() {
      server.child.kill('SIGKILL');
      await server.ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * A proxy before MinIO. `meddle(seen)` may await something, and return `{ status, body }` to answer in its place, or
 * `{ cutAt }` to drop the connection after so many bytes of the body. `log` has each request, with MinIO's `status` and `bytes`.
 */
export async function startProxy(port, meddle) {
  const log = [];
  const serve = async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const seen = { method, url, headers, key: /Credential=([^/]+)/.exec(headers.authorization ?? '')?.[1], bytes: 0 };
    log.push(seen);
    const sent = await buffer(incoming);
    const { status, body, cutAt } = (await meddle?.(seen)) ?? {};
    if (status) return outgoing.writeHead(status).end(body);
    const [answer] = await once(request({ host: '127.0.0.1', port, method, path: url, headers }).end(sent), 'response');
    const whole = await buffer(answer);
    const part = whole.subarray(0, cutAt);
    Object.assign(seen, { status: answer.statusCode, bytes: part.length, isCut: part.length < whole.length });
    outgoing.writeHead(answer.statusCode, answer.headers);
    return seen.isCut ? outgoing.write(part, () => outgoing.destroy()) : outgoing.end(whole);
  };
  const server = createServer((incoming, outgoing) => void serve(incoming, outgoing).catch(() => outgoing.destroy()));
  const env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${await listen(server)}` };
  return { log, env, close: () => server.close().closeAllConnections() };
}
