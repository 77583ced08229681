import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Objects } from '#s3';

/** Leads S3 to a server that answers each listing with what `list` gives, and all else by `get`. */
async function serve({ list = () => '', get = (response) => response.writeHead(404).end(NO_KEY) }) {
  const server = createServer((request, response) => {
    const query = new URL(request.url, 'http://host').searchParams;
    if (query.has('list-type')) response.end(`<ListBucketResult><Name>b</Name>${list(query)}</ListBucketResult>`);
    else get(response, request.headers);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => (vi.unstubAllEnvs(), server.close().closeAllConnections()));
  return new Objects();
}

const NO_KEY = '<Error><Code>NoSuchKey</Code></Error>';
const MORE = '<IsTruncated>true</IsTruncated>';
const entry = (key) => `<Contents><Key>${key}</Key><Size>1</Size><ETag>"1"</ETag></Contents>`;
const noRanges = { code: 'S3_FAILED', message: expect.stringContaining('does not serve ranges') };

test('a listing that stops short with no way on is refused', async () => {
  const objects = await serve({ list: () => MORE + entry('t/a') });
  await expect(objects.list('s3://b/t')).rejects.toThrow('lists only the first keys');
});

test('an empty page does not end a listing', async () => {
  const objects = await serve({
    list: (query) =>
      query.has('continuation-token') ? entry('t/a') : `${MORE}<NextContinuationToken>1</NextContinuationToken>`,
  });
  expect(await objects.stat('s3://b/t')).toMatchObject({ kind: 'folder' });
  expect(await objects.list('s3://b/t')).toEqual([{ path: 's3://b/t/a', isFolder: false }]);
});

test('the keys of a glob are listed from before its first group', async () => {
  const objects = await serve({ list: (query) => ('t/a'.startsWith(query.get('prefix')) ? entry('t/a') : '') });
  expect(await objects.list('s3://b/t/@(a|b)')).toHaveLength(1);
});

test('an object that the server unpacks, and so has no size, is not taken for an empty one', async () => {
  const objects = await serve({ get: (response) => response.writeHead(200, { etag: 'W/"1"' }).end('x\n1\n') });
  await expect(buffer(objects.read('s3://b/t.csv'))).rejects.toMatchObject(noRanges);
});

test('a server that ignores ranges is refused before it has sent a large object', async () => {
  const headers = { etag: '"1"', 'content-length': 1e11 };
  const objects = await serve({ get: (response) => response.writeHead(200, headers).write('x') });
  await expect(buffer(objects.read('s3://b/t.csv'))).rejects.toMatchObject(noRanges);
});

test('a server that ignores If-Match cannot mix two versions', async () => {
  let version = 0;
  const get = (response, { range }) =>
    response.writeHead(206, { etag: `"${version++}"`, 'content-range': `${range.replace('=', ' ')}/1` }).end('x');
  await expect(buffer((await serve({ get })).read('s3://b/t.csv'))).rejects.toMatchObject({ code: 'DATA_CHANGED' });
});

test('a page of a web server is not taken for an object', async () => {
  const objects = await serve({ get: (response) => response.end('<html>Log in</html>') });
  await expect(objects.stat('s3://b/t.csv')).rejects.toThrow('may not be S3; check AWS_ENDPOINT_URL');
});
