// What is there: one object, what a prefix holds, or what a glob matches.
import picomatch from 'picomatch';
import type { FileStat } from '#api/files.js';
import { addressOf } from './address.js';
import { NO_RANGES, missing, unsupported } from './errors.js';
import { send } from './send.js';

type Some<T> = T | T[] | undefined;

interface Page {
  Contents: Some<{ Key: string; Size: string; ETag: string; LastModified: string }>;
  CommonPrefixes: Some<{ Prefix: string }>;
  EncodingType?: string;
  IsTruncated?: string;
  NextContinuationToken?: string;
}

const WILD = /[*?[{(!\\]|[+@]\(/;

export async function lookUp(path: string): Promise<FileStat> {
  const { key } = addressOf(path);
  let refusal: Error | undefined;
  const object =
    key === '' || key.endsWith('/')
      ? undefined
      : await statObject(path).catch((error: NodeJS.ErrnoException) => {
          // Credentials that cover what lies below a prefix need not cover the prefix itself.
          if (error.code !== 'ENOENT' && error.code !== 'EACCES') throw error;
          refusal = error;
        });
  if (object && object.size > 0) return object;
  // Some tools mark a folder with an empty object of its name.
  const isPrefix = await hasKeys(path, asFolder(key)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EACCES') throw error;
    if (!object) throw refusal ?? error;
  });
  if (key === '' || isPrefix) return folderAt(path);
  if (object) return object;
  throw refusal ?? missing(path);
}

async function hasKeys(path: string, prefix: string): Promise<boolean> {
  for await (const page of pagesOf(path, { prefix, 'max-keys': '1' })) if (page.Contents) return true;
  return false;
}

async function statObject(path: string): Promise<FileStat> {
  // The answer to HEAD would not say why it is a refusal. But an empty object has no first byte to ask for.
  const first = await send({ method: 'GET', path, headers: { range: 'bytes=0-0' } }, [416]);
  const { headers } = first.status === 416 ? await send({ method: 'HEAD', path }) : first;
  const size = headers['content-range']?.split('/')[1] ?? headers['content-length'];
  if (!headers.etag) throw unsupported(path, 'sends no ETag, so it may not be S3; check AWS_ENDPOINT_URL');
  if (size === undefined || !/^\d+$/.test(size)) throw unsupported(path, NO_RANGES);
  return objectAt(path, size, headers.etag, headers['last-modified'] ?? '');
}

/** The objects and folders in a folder, or else the objects that a glob matches. */
export async function list(path: string): Promise<FileStat[]> {
  const { key } = addressOf(path);
  const isGlob = picomatch.scan(key).isGlob;
  const inside = await listKeys(path, asFolder(key), '/');
  if (inside.length > 0 || key === '')
    return inside.filter(({ realPath }) => addressOf(realPath).key !== asFolder(key));
  if (!isGlob) throw missing(path);
  const matches = picomatch(key, { posix: true });
  const wild = key.search(WILD);
  const isShallow = !/\/|\*\*/.test(key.slice(wild));
  const found = await listKeys(path, key.slice(0, wild), isShallow ? '/' : undefined);
  return found.filter(({ kind, realPath }) => kind === 'file' && matches(addressOf(realPath).key));
}

async function listKeys(path: string, prefix: string, delimiter?: string): Promise<FileStat[]> {
  const { bucket } = addressOf(path);
  const found: FileStat[] = [];
  for await (const page of pagesOf(path, { prefix, ...(delimiter && { delimiter }) })) {
    // XML cannot hold every character of a key, so they come as in a form, where + is a space.
    const pathOf = (key: string): string =>
      `s3://${bucket}/${page.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key}`;
    for (const { Prefix } of [page.CommonPrefixes ?? []].flat()) found.push(folderAt(pathOf(Prefix)));
    for (const { Key, Size, ETag, LastModified } of [page.Contents ?? []].flat()) {
      const at = pathOf(Key);
      found.push(at.endsWith('/') ? folderAt(at) : objectAt(at, Size, ETag, LastModified));
    }
  }
  return found.sort((a, b) => (a.realPath < b.realPath ? -1 : 1));
}

/** Any page may be empty, as where a bucket with versions has many deleted keys. */
async function* pagesOf(path: string, wanted: Record<string, string>): AsyncGenerator<Page> {
  const query: Record<string, string> = { 'list-type': '2', 'encoding-type': 'url', ...wanted };
  for (;;) {
    const page = (await send({ method: 'GET', path, ofBucket: true, query })).xml as Page;
    yield page;
    if (page.NextContinuationToken) query['continuation-token'] = page.NextContinuationToken;
    else if (page.IsTruncated === 'true') throw unsupported(path, 'lists only the first keys; it needs ListObjectsV2');
    else return;
  }
}

function asFolder(key: string): string {
  return key === '' || key.endsWith('/') ? key : `${key}/`;
}

function folderAt(realPath: string): FileStat {
  return { kind: 'folder', size: 0, modifiedMs: 0, realPath };
}

/** A listing gives milliseconds and a header does not. */
function objectAt(realPath: string, size: string, etag: string, date: string): FileStat {
  const modifiedMs = Math.floor(Date.parse(date) / 1000) * 1000 || 0;
  return { kind: 'file', size: Number(size), modifiedMs, realPath, etag: etag.replaceAll('"', '') };
}
