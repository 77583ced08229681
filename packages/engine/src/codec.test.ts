import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeValue, encodeValue } from './codec.js';
import { copyValue } from './copy.js';
import { fingerprint } from './fingerprint.js';

const SEEDED = { seed: 20_260_101, numRuns: 500 };

const codeUnit = fc
  .oneof(fc.constantFrom(0, 0xfeff, 0xd800, 0xdc00), fc.nat(0xffff))
  .map((unit) => String.fromCharCode(unit));
const text = fc.oneof(fc.string({ unit: 'binary', size: 'medium' }), fc.string({ unit: codeUnit }));
const key = fc.oneof(text, fc.constantFrom('__proto__', 'constructor', 'toJSON', '0'));
const leaf = fc.oneof(
  fc.constantFrom(undefined, null, true, false, -0, NaN, Infinity, 2 ** 32, -(2 ** 31) - 1),
  fc.double(),
  fc.maxSafeInteger(),
  fc.bigInt(),
  fc.date({ noInvalidDate: true }),
  text,
  fc.int8Array(),
  fc.uint8ClampedArray(),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.uint16Array(),
  fc.int32Array().map((array) => array.subarray(1)),
  fc.float32Array(),
  fc.float64Array(),
  fc.bigInt64Array(),
  fc.bigUint64Array(),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    leaf,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(tie('value'), { maxLength: 4 }).map((items) => new Set(items)),
    fc.array(fc.tuple(tie('value'), tie('value')), { maxLength: 3 }).map((entries) => new Map(entries)),
    fc.dictionary(key, tie('value'), { maxKeys: 4 }),
  ),
}));

test('every value that travels arrives exactly, order included', () => {
  fc.assert(
    fc.property(value, (sent) => {
      for (const arrived of [decodeValue(encodeValue(sent, 'value')), copyValue(sent, 'value')]) {
        expect(isDeepStrictEqual(arrived, sent)).toBe(true);
        expect(fingerprint(arrived)).toBe(fingerprint(sent));
      }
    }),
    SEEDED,
  );
});

test('what arrives shares memory with nothing', () => {
  const shared = Buffer.from([1, 2]);
  const bytes = encodeValue([shared, shared], 'value');
  const arrivals = [decodeValue(bytes), copyValue([shared, shared], 'value')];
  bytes.fill(0);
  shared.fill(0);
  for (const [first, second] of arrivals) {
    first.fill(9);
    expect([...second]).toEqual([1, 2]);
  }
});

test('the stored format stays readable', () => {
  const stored =
    '31000000929501a1619700cb3ff8000000000000910791069208a137920905920aa4414e673da1629303c0920492050091930302c20100ffff';
  expect(decodeValue(Buffer.from(stored, 'hex'))).toStrictEqual({
    a: [1.5, -0, undefined, 7n, new Date(5), '\ud800'],
    b: new Map([[null, new Set([Int16Array.of(1, -1)])]]),
  });
});

test('damaged bytes give a value that travels, or one kind of error, and do not upset later values', () => {
  const damaged = fc.tuple(value, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 })).map(([sent, edits]) => {
    const bytes = encodeValue(sent, 'value');
    for (const [at, byte] of edits) bytes[4 + (at % (bytes.length - 4))] = byte;
    return bytes;
  });
  const sound = encodeValue([64, 100, 127], 'value');
  let refusals = 0;
  fc.assert(
    fc.property(fc.oneof(damaged, fc.uint8Array()), (bytes) => {
      try {
        encodeValue(decodeValue(bytes), 'value');
      } catch (error) {
        expect(error).toMatchObject({ code: 'INTERNAL', message: 'malformed value' });
        refusals++;
      }
      expect(decodeValue(sound)).toEqual([64, 100, 127]);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
  expect(refusals).toBeGreaterThan(1000);
});

test('bytes that are cut short or run on are refused', () => {
  const bytes = encodeValue({ name: 'x', weights: Float64Array.of(1, 2) }, 'value');
  for (let end = 0; end < bytes.length; end++) expect(() => decodeValue(bytes.subarray(0, end))).toThrow('malformed');
  expect(() => decodeValue(Buffer.concat([bytes, Buffer.of(0)]))).toThrow('malformed');
});

class Model {}
class Vector extends Float64Array {}

test.each([
  [{ layers: [1, { model: new Model() }] }, 'input.layers[1].model is a Model, which cannot travel'],
  [{ 'a b': () => {} }, 'input["a b"] is a function'],
  [new Map([['k', new Set([0, Symbol('s')])]]), 'input.get("k")[1] is a symbol'],
  [new Map([[/x/, 1]]), 'input.keys() is a RegExp'],
  [[new Vector(1)], 'input[0] is a Vector of 1'],
  [new ArrayBuffer(1), 'input is an ArrayBuffer'],
  [{ a: { [Symbol('s')]: 1 } }, 'input.a has a symbol for a key'],
])('%o is refused with its path', (sent, message) => {
  expect(() => encodeValue(sent, 'input')).toThrow(
    expect.objectContaining({ code: 'BAD_VALUE', message: expect.stringContaining(message) }),
  );
});

const nest = (depth, wrap, inner = 0) => (depth === 0 ? inner : nest(depth - 1, wrap, wrap(inner)));

test('values nest 100 deep and no more', () => {
  const deepest = nest(100, (inner) => [inner], -0);
  expect(decodeValue(encodeValue(deepest, 'input'))).toEqual(deepest);
  expect(() => encodeValue([deepest], 'input')).toThrow('nests more than 100 deep');
  const cycle = {};
  cycle.self = cycle;
  expect(() => encodeValue(cycle, 'input')).toThrow(/^input(\.self){12}… contains itself/);
});

test('a value over 1 GiB is refused before it is expanded', () => {
  let reads = 0;
  const counted = {
    get field() {
      return ++reads;
    },
  };
  const oversized = [
    nest(60, (inner) => [inner, inner], counted),
    nest(3, (inner) => Array(1000).fill(inner), counted),
    Array(1025).fill(new Uint8Array(1024 * 1024)),
    Array(2 ** 31),
  ];
  for (const sent of oversized) expect(() => encodeValue(sent, 'input')).toThrow('past the limit of 1 GiB');
  expect(reads).toBeLessThan(500_000);
});

test('a large value within the limit travels', () => {
  const rows = Array(2500).fill(Array(1000).fill(1));
  expect(copyValue(rows, 'input').at(-1)).toEqual(rows[0]);
});
