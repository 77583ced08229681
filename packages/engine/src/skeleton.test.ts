import { expect, test } from 'vitest';
import { decodeValue, encodeValue } from './codec.js';

const array = (...items) => Float64Array.from(items);

test('a value is never taken for the like one before it', () => {
  const values = [
    { loss: 0, w: array(1) },
    { loss: 0, w: array(2) },
    { loss: -0, w: array(2) },
    { loss: NaN, w: array(2) },
    { loss: '0', w: array(2) },
    { loss: '0', w: array(2, 3) },
    { loss: '0', w: Int32Array.of(2, 3) },
    { loss: '0', v: Int32Array.of(2, 3) },
  ];
  for (const value of values.flatMap((it) => [it, it]))
    expect(decodeValue(encodeValue(value, 'v'))).toStrictEqual(value);
});

test('values of one shape share nothing, and a cut one is refused', () => {
  const bytes = encodeValue({ list: [1], w: array(1) }, 'v');
  const first = decodeValue(bytes);
  first.list.push(2);
  first.w[0] = 2;
  expect(decodeValue(bytes)).toEqual({ list: [1], w: array(1) });
  for (let end = 0; end < bytes.length; end++) expect(() => decodeValue(bytes.subarray(0, end))).toThrow('malformed');
});
