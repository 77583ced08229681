import { expect, test } from 'vitest';
import { parseNumber } from './numbers.js';

const point = { decimal: '.', chosen: false };
const comma = { decimal: ',', chosen: false };

test.each([
  ['1.5', point, 1.5],
  [' -2 ', point, -2],
  ['+.5', point, 0.5],
  ['1E3', point, 1000],
  ['−4.25', point, -4.25],
  ['00501', point, 501],
  ['1,234.5', point, 1234.5],
  ['1 234', point, 1234],
  ['1,234', { ...point, chosen: true }, 1234],
  ['1,5', comma, 1.5],
  ['1,234', comma, 1.234],
  ['1.234,5', comma, 1234.5],
  ['1.234', { ...comma, chosen: true }, 1234],
])('%j in %j is %d', (cell, format, value) => {
  expect(parseNumber(cell, format)).toBe(value);
});

test.each(['', ' ', '0x10', '0b1', 'Infinity', '1e999', '1,5', '1,234', '1.2.3', '5%', '12 34', '2024-01-02'])(
  '%j is no number where the mark is a point',
  (cell) => expect(parseNumber(cell, point)).toBeNaN(),
);

test.each(['', '1.5', '1.234', '1,2,3'])('%j is no number where the mark is a comma', (cell) => {
  expect(parseNumber(cell, comma)).toBeNaN();
});
