import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseNumber } from '#cells';
import { PlainRowReader } from './plain-row.js';

const row = new Float64Array(1);
const cell = (field, bytes, start, end, { format }) =>
  !Number.isNaN((row[field] = parseNumber(bytes.toString('utf8', start, end), format)));
const readerFor = (decimal) =>
  new PlainRowReader(
    { separator: ';' },
    { least: 2, most: 2, sources: [1], binding: { format: { decimal, chosen: false } } },
    { numeric: [true], row, cell },
  );
const seasoned = { '.': readerFor('.'), ',': readerFor(',') };
for (const reader of Object.values(seasoned)) reader.read(Buffer.from('a;1234567890'), 0, 12);

function read(cell, decimal = '.') {
  const bytes = Buffer.from(`a;${cell}`);
  // A new reader tries the way for short numbers first, and one that has met a long number does not.
  const [short, long] = [cell.length < 14 ? readerFor(decimal) : seasoned[decimal], seasoned[decimal]].map((reader) =>
    reader.read(bytes, 0, bytes.length) ? row[0] : NaN,
  );
  if (!Object.is(short, long)) throw new Error(`${cell} is read as ${short} and as ${long}`);
  return long;
}

test('digits give the very double that Number gives', () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const digits = (count) => Array.from({ length: count }, () => below(10)).join('');
  const cells = Array.from(
    { length: 100_000 },
    () => `${digits(below(12))}.${'0'.repeat(below(3) * below(5))}${digits(1 + below(19))}`,
  );
  for (const cell of cells.slice(0, 20_000)) cells.push(`${cell}e${'+-'[below(2)]}${below(3)}${below(10)}`);
  // Halfway between two doubles, and beside it.
  for (let i = 0n; i < 200n; i++)
    cells.push(`${2n ** 53n + i}`, `${2n ** 52n + i}.5`, `-${2n ** 51n + i}.25`, `${2n ** 52n + i}.501`);
  expect(cells.filter((cell) => !Object.is(read(cell), Number(cell)))).toEqual([]);
});

test('any cell is read as the general path reads it', () => {
  const cell = fc.string({ unit: fc.constantFrom(...'0019.,-+e x'.split('')), maxLength: 8 });
  fc.assert(
    fc.property(cell, fc.constantFrom('.', ','), (text, decimal) => {
      expect(read(text, decimal)).toBe(parseNumber(text, { decimal, chosen: false }));
    }),
    { numRuns: 10_000, seed: 1 },
  );
});
