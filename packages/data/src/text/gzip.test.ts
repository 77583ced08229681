import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { localFiles } from '#engine/local-files.js';
import { folderOf, refusal } from '../../../../test/table-files.js';
import { expandFiles } from '../expand-files.js';
import { gunzip } from './gzip.js';
import { RowIndex } from './row-index.js';
import { readSegment } from './segment.js';
import { openText } from './text-file.js';

const TEXT = Buffer.from(
  Array.from({ length: 150_000 }, (_, i) => `${i},${Math.imul(i, 2654435761)},${i % 7}.25\n`).join(''),
);
const third = (i) => TEXT.subarray((i * TEXT.length) / 3, ((i + 1) * TEXT.length) / 3);

/** The digest of each part's numbered lines, and how much text lies between the parts and their access points. */
async function digests(content, partitions) {
  const [path] = await expandFiles([folderOf({ a: content })], localFiles);
  const index = new RowIndex(localFiles);
  await index.scan(await openText(localFiles, path), { syntax: {} });
  const found = { parts: [], skipped: 0 };
  for (const {
    pieces: [segment],
  } of index.cut(partitions)) {
    const hash = createHash('md5').update(`${segment.from.line}`);
    await readSegment(segment, localFiles, ({ bytes }) => hash.update(bytes));
    found.parts.push(hash.digest('hex'));
    found.skipped += segment.from.offset - (segment.point?.output ?? 0);
  }
  return found;
}

test.each(
  Object.entries({
    'one member': () => gzipSync(TEXT, { level: 1 }),
    'members of stored and packed blocks, and padding': () =>
      Buffer.concat([
        gzipSync(third(0)),
        gzipSync(''),
        gzipSync(third(1), { level: 0 }),
        gzipSync(third(2)),
        Buffer.alloc(9),
      ]),
  }),
)('a file of %s has the parts of the plain one, each inflated from nearby', async (_, compress) => {
  const { parts, skipped } = await digests(compress(), 7);
  expect(parts).toEqual((await digests(TEXT, 7)).parts);
  // From the start, they would skip three times the text.
  expect(skipped).toBeLessThan(TEXT.length / 2);
});

test('inflating resumes at any block, however the input is cut', async () => {
  const text = TEXT.subarray(0, 4000);
  const packed = Buffer.concat([gzipSync(text.subarray(0, 3000), { memLevel: 1 }), gzipSync(text.subarray(3000))]);
  const inflate = async (from, onBlock) => {
    const chunks = [];
    const bytes = Array.from(packed.subarray(from?.input), (byte) => Buffer.of(byte));
    for await (const chunk of gunzip(bytes, 'a.gz', from, onBlock)) chunks.push(chunk);
    return Buffer.concat(chunks).toString();
  };
  const points = [];
  expect(await inflate(undefined, (_, capture) => points.push(capture()))).toBe(text.toString());
  expect(new Set(points.map(({ bits }) => bits)).size).toBeGreaterThan(3);
  for (const point of points) expect(await inflate(point)).toBe(text.toString('utf8', point.output));
});

test('a file that is cut short or damaged is refused', async () => {
  const packed = gzipSync('x,y\n1,2\n3,4\n');
  expect(await refusal({ a: packed.subarray(0, -3) })).toMatch(/gzip file that was cut short/);
  packed[packed.length - 6] ^= 1;
  expect(await refusal({ a: packed })).toMatch(/damaged gzip file \(incorrect data check\)/);
});
