import { readFileSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { openFiles } from '#disk';
import { send } from '#s3/send.js';
import { parquet } from '../table-files.js';
import { startMinio, startProxy } from './rig/minio.js';

/** Sets variables for this process and the programs that it starts, until the test ends. */
export function useEnv(env: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

/** One MinIO for a file's tests, which their environment leads to. */
export function useMinio() {
  let minio;
  let count = 0;
  beforeAll(async () => void Object.assign(process.env, (minio = await startMinio()).env));
  afterAll(() => minio?.close());
  return {
    folderOf: (path: string) => join(minio.data, path.slice('s3://'.length)),
    /** A new bucket, as s3://name, that holds `objects`. */
    async bucket(objects: Record<string, string | Uint8Array> = {}) {
      const path = `s3://bucket-${++count}`;
      await send({ method: 'PUT', path });
      await Promise.all(Object.entries(objects).map(([key, content]) => put(`${path}/${key}`, content)));
      return path;
    },
    /** Leads the rest of the test through a proxy, and gives its log. */
    async proxy(meddle?) {
      const proxy = await startProxy(minio.port, meddle);
      onTestFinished(proxy.close);
      useEnv(proxy.env);
      return proxy.log;
    },
  };
}

export const put = (path: string, content: string | Uint8Array) =>
  send({ method: 'PUT', path, body: Buffer.from(content) });
export const get = (path: string, range?) => buffer(openFiles().read(path, range));

export function makePublic(bucket: string) {
  const arn = `arn:aws:s3:::${bucket.slice('s3://'.length)}`;
  const allow = { Effect: 'Allow', Principal: '*', Action: ['s3:GetObject', 's3:ListBucket'] };
  const policy = { Version: '2012-10-17', Statement: [{ ...allow, Resource: [arn, `${arn}/*`] }] };
  return send({ method: 'PUT', path: bucket, query: { policy: '' }, body: Buffer.from(JSON.stringify(policy)) });
}

/** The files at or below `folder` that hold `text`. */
export function filesWith(folder: string, text: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text))
    .map((path) => relative(folder, path));
}

export function table(rows: number, first = 0) {
  const line = (i: number) => `${Math.sin(i)},${Math.cos(3 * i)},${Math.sin(i) + Math.cos(7 * i) > 0 ? 'yes' : 'no'}\n`;
  return `a,b,y\n${Array.from({ length: rows }, (_, i) => line(first + i)).join('')}`;
}

/** Parquet, with a label that some rows lack. */
export function wide(rows: number, first = 0) {
  const ids = Array.from({ length: rows }, (_, i) => first + i);
  const numbers = Array.from({ length: 6 }, (_, j) => [`x${j}`, ids.map((i) => Math.sin(i * (j + 1.5)))]);
  const y = ids.map((i) => (i % 997 === 5 ? null : Math.sin(i * 1.5) + Math.cos(i) > 0 ? 'yes' : 'no'));
  const columns = { ...Object.fromEntries(numbers), kind: ids.map((i) => 'abc'[i % 3]), y };
  return parquet(columns, { rowGroupSize: 2000 });
}
