import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANY_SEPARATOR } from '../text/dialect.js';
import { CellCursor } from './cells.js';

// The line lies among bytes that would change its cells if they were read.
function split(text, separator) {
  const bytes = Buffer.from(`""${text}":`);
  const { cells, wellQuoted } = new CellCursor({ separator, comments: '#%' }).split(bytes, 2, bytes.length - 2);
  return wellQuoted ? cells : undefined;
}

test.each([
  [' a \t b  ', ' ', ['a', 'b']],
  ['a b # why', ' ', ['a', 'b']],
  ['a #b', ' ', ['a', '#b']],
  ["a b {'weight': 2}", ' ', ['a', 'b', "{'weight': 2}"]],
  ['a b\t\tc\t', '\t', ['a b', '', 'c', '']],
  ['a:b::c:', '::', ['a:b', 'c:']],
  ['5" nail, "a,b" ,,', ',', ['5" nail', 'a,b', '', '']],
  ['1:2, 3;4', ANY_SEPARATOR, ['1', '2', '3', '4']],
  ['http://a: http://b', ANY_SEPARATOR, ['http://a', 'http://b']],
  ['a,"b', ',', undefined],
  ['a,"', ',', undefined],
  ['a,"b""', ',', undefined],
  ['"a"b,c', ',', undefined],
])('%j split at %j', (text, separator, cells) => {
  expect(split(text, separator)).toEqual(cells);
});

test('any quoted cells come back', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '"', ',', ';', ':', '#', 'é'), minLength: 1 });
  fc.assert(
    fc.property(fc.array(cell, { minLength: 1 }), fc.constantFrom(',', ' ', '\t', '::'), (cells, separator) => {
      expect(split(cells.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator), separator)).toEqual(cells);
    }),
  );
});
