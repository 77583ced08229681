import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Api } from './api.js';
import { watchPods } from './watch.js';

const pod = (name, resourceVersion) => ({ metadata: { name, resourceVersion } });
const list =
  (resourceVersion, ...items) =>
  (response) =>
    response.end(JSON.stringify({ metadata: { resourceVersion }, items }));
const line = (type, object) => `${JSON.stringify({ type, object })}\n`;
const refuse = (status) => (response) => response.writeHead(status).end(`{ "message": "status ${status}" }`);

/** Answers the watch's requests in turn, and resolves to all that passed once there is no answer left. */
async function transcriptOf(answers) {
  const folder = mkdtempSync(join(tmpdir(), 'imru-watch-'));
  const socketPath = join(folder, 'api');
  const transcript: string[] = [];
  const done = new AbortController();
  const server = createServer((request, response) => {
    const query = new URL(request.url, 'http://api').searchParams;
    transcript.push(query.has('watch') ? `watch from ${query.get('resourceVersion')}` : 'list');
    (answers.shift() ?? (() => done.abort()))(response);
  });
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  await once(server.listen(socketPath), 'listening');
  const watcher = {
    expected: () => ['a'],
    onChange: (name, _, deleted) => transcript.push(`${name} ${deleted ? 'deleted' : 'changed'}`),
    onTrouble: ({ message }) => transcript.push(`trouble: ${message}`),
  };
  await watchPods(new Api({ namespace: 'team', socketPath }), 'fleet=one', watcher, done.signal);
  return transcript;
}

test('a watch that ends goes on from its last event or bookmark', async () => {
  const transcript = await transcriptOf([
    list('1', pod('a', '1')),
    (response) => response.end(line('MODIFIED', pod('a', '2'))),
    (response) => response.end(line('DELETED', pod('a', '3')) + line('BOOKMARK', pod('', '9'))),
  ]);
  expect(transcript).toEqual([
    'list',
    'a changed',
    'watch from 1',
    'a changed',
    'watch from 2',
    'a deleted',
    'watch from 9',
  ]);
});

test.each([
  ['expires', (response) => response.write(line('ERROR', { code: 410, message: 'too old resource version' }))],
  ['is refused as too old', refuse(410)],
  ['is cut in mid-line', (response) => response.write('{ "type": "MOD', () => response.destroy())],
  ['is cut between lines', (response) => response.write(line('BOOKMARK', pod('', '2')), () => response.destroy())],
])('a watch that %s begins with a new list, which shows what was missed', async (_, answer) => {
  const transcript = await transcriptOf([list('1', pod('a', '1')), answer, list('7', pod('b', '6'))]);
  expect(transcript).toEqual(['list', 'a changed', 'watch from 1', 'list', 'b changed', 'a deleted', 'watch from 7']);
});

test('a server that keeps failing is reported, and tried again', async () => {
  const transcript = await transcriptOf([refuse(503), refuse(503), refuse(429), list('1', pod('a', '1'))]);
  expect(transcript).toEqual(['list', 'list', 'list', 'trouble: status 429', 'list', 'a changed', 'watch from 1']);
});
