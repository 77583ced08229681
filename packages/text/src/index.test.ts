import { expect, test } from 'vitest';
import { formatDuration, formatTable } from './index.js';

test.each([
  [0, '0 ms'],
  [0.0421, '42.1 µs'],
  [0.9996, '1 ms'],
  [999.6, '1 s'],
  [1234, '1.23 s'],
  [59_960, '1 min 0 s'],
  [3_599_700, '1 h 0 min'],
])('%d ms is %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test('a table is aligned to either side', () => {
  const rows = [
    ['a', 'long'],
    ['ccc', 'd'],
  ];
  expect(formatTable(rows)).toBe('a    long\nccc  d');
  expect(formatTable(rows, 'right')).toBe('  a  long\nccc     d');
});
