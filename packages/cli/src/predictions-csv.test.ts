import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { toCsv } from './predictions-csv.js';

test('text stays text, and numbers stay numbers', async () => {
  const batches = [
    [
      ['=1+1', -1],
      [' @a\nb', 2e-9],
    ],
    [],
    [
      ['a;=b', 0],
      [undefined, undefined],
    ],
  ];
  expect(await text(toCsv({ columns: ['+a', 'b,"c"'], batches }))).toBe(
    `"'+a","b,""c"""\n"'=1+1",-1\n"' @a\nb",2e-9\n"a;=b",0\n,\n`,
  );
});

test('an empty prediction is not a blank line', async () => {
  expect(await text(toCsv({ columns: ['cluster'], batches: [[[0], [undefined], [1]]] }))).toBe('cluster\n0\n""\n1\n');
});
