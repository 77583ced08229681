import { expect, test } from 'vitest';
import { jsonPieces } from './json-pieces.js';
import { fitsInJson, measureJson } from './json-size.js';
import { toJson } from './json.js';

const many = (make) => Array.from({ length: 30_000 }, (_, i) => make(i));

const VALUES = {
  floats: Float64Array.from(many((i) => [NaN, -Infinity, -0, -1 / 3e7][i % 4])),
  bigints: BigInt64Array.from(many((i) => -(1n << 63n) + BigInt(i))),
  bytes: Buffer.alloc(100_000, 7),
  text: '"\\\n\x01é😀\ud800a'.repeat(40_000),
  rows: many((i) => (i % 9 === 0 ? undefined : { i, gap: undefined })),
  map: new Map(many((i) => [i, new Set([i])])),
  record: Object.fromEntries(many((i) => [`key "${i}"`, i % 5 === 0 ? undefined : null])),
};

test.each(Object.keys(VALUES))('large %s come in small pieces, as the same JSON, within their measure', (name) => {
  const value = { type: 'round', result: [VALUES[name]], gap: undefined };
  const pieces = [...jsonPieces(value)];
  expect(pieces.length).toBeGreaterThan(1);
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(1 << 20);
  const json = toJson(value);
  // A pair of surrogates that is cut in two is spelt with escapes.
  expect(JSON.stringify(JSON.parse(pieces.join(''))) === json).toBe(true);
  expect(measureJson(value).bytes).toBeGreaterThanOrEqual(Buffer.byteLength(json));
});

test('text fits in JSON by its length with escapes, in keys too', () => {
  const control = '\x01'.repeat(1_000_000);
  expect(fitsInJson(Array(90).fill('x'.repeat(1_000_000)))).toBe(true);
  expect(fitsInJson(Array(90).fill({ [control]: 1 }))).toBe(false);
});
