import { randomBytes } from 'node:crypto';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { readSealed, writeSealed } from './sealed-file.js';

const MB = 1024 * 1024;

test.each([
  ['no blob', []],
  ['empty blobs', [0, 3, 0]],
  ['blobs around the size of a piece', [5, 8 * MB, 1, 8 * MB + 1, 7]],
  ['thousands of small blobs', Array(3000).fill(2)],
])('%s come back as written', async (_, lengths) => {
  const path = join(scratch(), 'file');
  const blobs = lengths.map((length, i) => (length > 2 ? randomBytes(length) : Buffer.alloc(length, i)));
  await writeSealed(path, { meta: { note: 'two\nlines' }, blobs });
  const read = await readSealed(path);
  expect(read.meta).toEqual({ note: 'two\nlines' });
  expect(read.blobs.map((blob) => blob.length)).toEqual(lengths);
  expect(Buffer.concat(read.blobs).equals(Buffer.concat(blobs))).toBe(true);
});

test('every truncation, a flipped bit in every byte, and an added byte are found', async () => {
  const path = join(scratch(), 'file');
  await writeSealed(path, { meta: { round: 7 }, blobs: [Buffer.from('input'), Buffer.from('state')] });
  const whole = readFileSync(path);
  const variants = [...whole.keys()].flatMap((at) => [
    whole.subarray(0, at),
    whole.with(at, whole[at] ^ (1 << (at % 8))),
  ]);
  for (const bytes of [...variants, Buffer.concat([whole, Buffer.of(0)])]) {
    writeFileSync(path, bytes);
    await expect(readSealed(path)).rejects.toThrow('is damaged');
  }
});

test('a write that fails leaves the old file', async () => {
  const path = join(scratch(), 'file');
  await writeSealed(path, { meta: 'old', blobs: [] });
  await expect(writeSealed(path, { meta: 'new', blobs: [{ length: 1 }] })).rejects.toThrow('list');
  expect((await readSealed(path)).meta).toBe('old');
  expect(readdirSync(join(path, '..'))).toEqual(['file']);
});
