import { mkdtempSync, readFileSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { FatalError, InputError } from '#api';
import { writePartition } from './write-partition.js';

const context = { partition: { index: 3 }, attempt: 0 };
let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'test-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function* reusedBuffer() {
  const buffer = Buffer.alloc(1);
  for (const letter of 'abc') yield buffer.fill(letter);
}
const lines = Array.from({ length: 50_000 }, (_, i) => `${i},é\n`);

test.each([
  ['a string', 'é\n', 'é\n'],
  ['nothing', [], ''],
  ['a view of a buffer', Buffer.from('abcd').subarray(1, 3), 'bc'],
  ['wide elements', Uint16Array.of(0x6161, 0x6262), 'aabb'],
  ['a generator that reuses its buffer', reusedBuffer(), 'abc'],
  ['a stream', Readable.from(['a', Buffer.from('b')]), 'ab'],
  ['small and large chunks', [...lines, 'x'.repeat(300_000), 'y'], `${lines.join('')}${'x'.repeat(300_000)}y`],
])('writes %s', async (_, content, text) => {
  const path = await writePartition(context, join(folder, 'a/b'), content, { extension: 'csv' });
  expect(path).toBe(join(folder, 'a/b/part-00003.csv'));
  expect(readFileSync(path, 'utf8')).toBe(text);
  expect(readdirSync(join(folder, 'a/b'))).toEqual(['part-00003.csv']);
});

test('content that throws leaves the old file, and no draft', async () => {
  const path = await writePartition(context, folder, 'old');
  const failure = new Error('no more');
  function* content() {
    yield 'x'.repeat(300_000);
    throw failure;
  }
  await expect(writePartition(context, folder, content())).rejects.toBe(failure);
  expect(readFileSync(path, 'utf8')).toBe('old');
  expect(readdirSync(folder)).toEqual(['part-00003']);
});

test("an earlier run's draft goes, whatever its attempt; a later attempt's and other files' stay", async () => {
  const draft = (name, attempt) => `.${name}.${attempt}-${crypto.randomUUID()}.draft`;
  const [later, others] = [draft('part-00003', 1), [draft('part-00004', 0), draft('part-00003.csv', 0), '.keep']];
  for (const name of [draft('part-00003', 7), ...others]) {
    writeFileSync(join(folder, name), '');
    utimesSync(join(folder, name), 1000, 1000);
  }
  writeFileSync(join(folder, later), '');
  await writePartition(context, folder, '');
  expect(readdirSync(folder).sort()).toEqual([later, ...others, 'part-00003'].sort());
});

test('mistakes are fatal, and named', async () => {
  writeFileSync(join(folder, 'file'), '');
  await expect(writePartition(context, join(folder, 'file'), '')).rejects.toThrow(/cannot write into .*file/);
  await expect(writePartition(context, folder, '', { extension: '/../x' })).rejects.toThrow(InputError);
  await expect(writePartition(context, undefined, '')).rejects.toThrow(/path of a folder/);
  await expect(writePartition(folder, context, '')).rejects.toThrow(/context of map/);
  for (const content of [[1], undefined, {}]) {
    await expect(writePartition(context, folder, content)).rejects.toThrow(FatalError);
  }
  expect(readdirSync(folder)).toEqual(['file']);
});
