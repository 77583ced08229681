import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { checksumData, fingerprint, fingerprintData } from './fingerprint.js';

test('a number is hashed as its tag and its little-endian bytes', () => {
  expect(fingerprint(1)).toBe(createHash('sha256').update('6e000000000000f03f', 'hex').digest('hex'));
});

// Stored runs hold the hashes of their data, and would fail to resume if these changed.
test.each([
  [undefined, 'e1fa45438d6b8eb5faa46f64bbb3789332004c73abdf2638b85bcb8ff98799c5'],
  [{ a: [1, -0, NaN, 'é', null, true, 2n] }, 'ebeecbf93c72dae5c8ce04703e86700972c6fe5061674c45453726bd6c5dbc51'],
  [[Float64Array.of(0.1, NaN), Int32Array.of(-1)], 'e0790bdbd8accf127777c7ab8e029169d2da9847aaf98459f208a92f32ce776e'],
  [
    new Map([[new Date(0), new Set(['x'.repeat(10_000)])]]),
    '9bf0eb505a9cf849d77916438835a110ea6b13a72480eff75ab80bbfe525bd8c',
  ],
])('pinned hash %#', (value, hash) => {
  expect(fingerprint(value)).toBe(hash);
});

test('values that look alike have different hashes', () => {
  const scalars = [0, -0, 0n, '0', false, null, undefined, 'null', '', new Date(0)];
  const empties = [[], {}, new Set(), new Map(), new Uint8Array(), new Int8Array()];
  const groupings = [['ab', 'c'], ['a', 'bc'], [[1], 2], [[1, 2]], ['a', 1], { a: 1 }, new Map([['a', 1]])];
  const values = [...scalars, ...empties, ...groupings, Float64Array.of(0), Float64Array.of(-0)];
  expect(new Set(values.map(fingerprint)).size).toBe(values.length);
});

test('all NaNs are one, and a view counts by its own elements', () => {
  const odd = new Float64Array(BigUint64Array.of(0n, 0xfff8_0000_0000_0123n).buffer);
  expect(fingerprint(odd.subarray(1))).toBe(fingerprint(Float64Array.of(NaN)));
  expect(fingerprint(odd[1])).toBe(fingerprint(NaN));
});

test('loaded data may hold instances, handles, long chains and cycles', () => {
  const graph = (last) => {
    const nodes = Array.from({ length: 50 }, (_, id) => ({ id: id < 49 ? id : last }));
    for (const node of nodes) node.neighbours = nodes;
    let chain = nodes;
    for (let i = 0; i < 50_000; i++) chain = { chain };
    return new (class {
      chain = chain;
      handle = Object.assign(new EventEmitter(), { fd: Math.random() });
    })();
  };
  expect(fingerprint(graph(1))).toBe(fingerprint(graph(1)));
  expect(fingerprint(graph(1))).not.toBe(fingerprint(graph(2)));
});

test('an object that many rows share is read once, and still counts', () => {
  let reads = 0;
  const rows = (last) => {
    const shared = Object.defineProperty(Array.from({ length: 100 }), 99, { get: () => (reads++, last) });
    return Array.from({ length: 50 }, (_, i) => ({ i, shared }));
  };
  const print = fingerprintData(rows(1));
  expect(reads).toBe(1);
  expect(fingerprintData(rows(1))).toBe(print);
  expect(fingerprintData(rows(2))).not.toBe(print);
});

test('a DataView and the fields of a closable instance count, but not its file descriptor', () => {
  class Reader {
    fd = Math.random();
    close() {}
  }
  const reader = (value) => fingerprintData(Object.assign(new Reader(), { value }));
  const view = (byte) => fingerprintData(new DataView(Uint8Array.of(byte).buffer));
  expect([reader(1) === reader(1), reader(1) === reader(2), view(1) === view(2)]).toEqual([true, false, false]);
});

test('a checksum notices a change to one element of a large array, or to anything around it', () => {
  const data = { values: new Float64Array(100_000).fill(1), rows: 3 };
  const before = checksumData(data);
  expect(checksumData(structuredClone(data))).toBe(before);
  expect(checksumData({ ...data, rows: 4 })).not.toBe(before);
  data.values[77_777] += Number.EPSILON;
  expect(checksumData(data)).not.toBe(before);
});

test.each([[1, 2], Array(100).fill(1), Uint8Array.of(1), new Float64Array(100), new Map([[1, 2]])].map((it) => [it]))(
  'a checksum notices a field on collection %#',
  (rows) => {
    const sums = [{}, { cursor: 1 }, { cursor: 2 }, { cursor: rows }].map((it) =>
      checksumData([Object.assign(rows, it)]),
    );
    expect(new Set(sums).size).toBe(4);
    expect(checksumData([rows])).toBe(sums[3]);
  },
);
