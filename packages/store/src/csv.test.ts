import { expect, test } from 'vitest';
import { csvLines } from './csv.js';

const LINES = [
  ['+a', 'b,"c"'],
  ['=1+1', -1],
  [' @a\nb', 2e-9],
  ['a;=b', 0],
  [undefined, undefined],
];

test('text stays text, and numbers stay numbers', () => {
  expect(csvLines(LINES)).toBe(`"'+a","b,""c"""\n"'=1+1",-1\n"' @a\nb",2e-9\n"a;=b",0\n,\n`);
});

test('raw text is quoted, and no more', () => {
  expect(csvLines(LINES, true)).toBe(`+a,"b,""c"""\n=1+1,-1\n" @a\nb",2e-9\n"a;=b",0\n,\n`);
});
