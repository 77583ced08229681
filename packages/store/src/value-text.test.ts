import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { storeRun } from '../../../test/stored.js';
import { readParamCells } from './run-params.js';
import { valueText } from './value-text.js';

const list = (length, item) => Array.from({ length }, (_, i) => item(i));

test('a small value is whole', () => {
  const value = { a: new Map([[1n, new Set([NaN])]]), b: Float64Array.of(-0) };
  expect(valueText(value, 100)).toEqual({
    text: '{ a: Map(1) { 1n => Set(1) { NaN } }, b: Float64Array(1) [ -0 ] }',
    cut: false,
  });
});

test.each([
  ['a typed array', new Float64Array(1e6), '999950 more items'],
  ['a record', Object.fromEntries(list(1000, (i) => [`k${i}`, i])), '950 more fields'],
  ['a Map', new Map(list(1000, (i) => [i, i])), '950 more items'],
  ['a text', 'x'.repeat(5000), 'x…'],
  ['lists of lists', list(8, () => 0).reduce((inner) => list(50, () => inner), 1), '…'],
])('%s is cut to size', (_, value, mark) => {
  const { text, cut } = valueText(value, 2000);
  expect([text.length <= 2001, cut, text.includes(mark)]).toEqual([true, true, true]);
});

test('parameters that differ only in a part that is cut off have different cells', async () => {
  const cwd = scratch();
  const cellOf = async (runId, last) => {
    const { folder } = await storeRun(cwd, runId, { params: { start: [...list(99, () => 0), last] } });
    return (await readParamCells(folder)).start;
  };
  expect(new Set([await cellOf('a', 1), await cellOf('b', 1), await cellOf('c', 2)]).size).toBe(2);
});
