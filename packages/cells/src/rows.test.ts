import { expect, test } from 'vitest';
import { featureCountOf, readSparseRow, rowReader, schemaFault } from '#cells';

function valuesOf(columns, row, more = {}) {
  const into = new Float64Array(8).fill(7);
  rowReader({ format: 'csv', columns, ...more })(row, 3, into, 1);
  return [...into].slice(1, 1 + featureCountOf({ columns, codes: true }));
}
const DATE = [{ name: 'd', date: true }];
const COLUMNS = [{ name: 'unit price' }, { name: '__proto__', categories: ['a', 'b'] }];

// From pandas: Timestamp(text).timestamp(), month, weekday() and hour.
test.each([
  ['2024-02-29', [1709164800, 2, 3, 0]],
  ['2024-02-29 23:59:59.5', [1709251199.5, 2, 3, 23]],
  ['2024-02-29T23:30:00-05:00', [1709267400, 2, 3, 23]],
  ['2024-03-01T00:15+0530', [1709232300, 3, 4, 0]],
  ['1969-07-20T20:17:40Z', [-14182940, 7, 6, 20]],
  ['2001/01/01 00:47', [978310020, 1, 0, 0]],
  ['Jun 12 1998', [897609600, 6, 4, 0]],
  ['12-June-1998', [897609600, 6, 4, 0]],
  [new Date(1709251199500), [1709251199.5, 2, 3, 23]],
])('the date %s is %j', (cell, parts) => {
  expect(valuesOf(DATE, [cell])).toEqual(parts);
});

test.each(['2023-02-29', '2024-13-01', '2024-01-00', '01/02/2024', '2024-01-01T25:00', 'Foo 12 1998', 20240101])(
  '%s is no date',
  (cell) => {
    expect(() => valuesOf(DATE, [cell], { gaps: true })).toThrow(/^row 3, column "d": .* is not a date/);
  },
);

test('a row is an array, or an object whose names may be spelled otherwise', () => {
  expect(valuesOf(COLUMNS, ['1.5', ' b'])).toEqual([1.5, 1]);
  expect(valuesOf(COLUMNS, JSON.parse('{"Unit_Price":"True","__proto__":"c"}'))).toEqual([1, -1]);
  expect(() => valuesOf(COLUMNS, { 'unit price': 1 })).toThrow(/row 3 has no column "__proto__"/);
  expect(() => valuesOf(COLUMNS, [1])).toThrow(/row 3 has 1 values/);
  expect(() => valuesOf(COLUMNS, null)).toThrow(/neither an object nor an array/);
});

test('gaps are NaN only where the schema allows them', () => {
  const gaps = { gaps: true, naValues: ['-1', 'none given'] };
  for (const row of [
    [null, undefined],
    [NaN, ''],
    ['NA', 'NA'],
    [-1, 'none given'],
    ['-1.0', -1],
    { 'unit price': null },
  ]) {
    expect(valuesOf(COLUMNS, row, gaps)).toEqual([NaN, NaN]);
  }
  expect(valuesOf(DATE, [new Date(NaN)], gaps)).toEqual([NaN, NaN, NaN, NaN]);
  expect(() => valuesOf(COLUMNS, [null, 'a'])).toThrow(/^row 3, column "unit price": the value is missing$/);
  expect(() => valuesOf(COLUMNS, { other: 1 }, gaps)).toThrow(/has no column "unit price"/);
  for (const cell of ['x', Infinity, [1], new Date(0)])
    expect(() => valuesOf(COLUMNS, [cell, 'a'], gaps)).toThrow(/is not a/);
});

test('a sparse row gives the entries that the schema has features for', () => {
  const entries = [];
  readSparseRow({ featureCount: 3, indexBase: 1 }, { 3: 5, 1: '2', 2: 0, 4: 9 }, 0, (...entry) => entries.push(entry));
  expect(entries).toEqual([
    [0, 2],
    [2, 5],
  ]);
});

test.each([
  [null],
  [{ columns: [null], featureCount: 1 }],
  [{ columns: [{ name: 'c', categories: [1] }], featureCount: 1 }],
  [{ columns: DATE, featureCount: 1 }],
  [{ columns: [], featureCount: 1, indexBase: 2 }],
  [{ columns: DATE, featureCount: 4, csv: { separator: ',' } }],
  [{ columns: DATE, featureCount: 4, csv: { separator: true, names: [] } }],
  [{ columns: DATE, featureCount: 4, label: { name: 7 } }],
  [{ columns: DATE, featureCount: 4, weight: [] }],
])('%j is no schema', (schema) => {
  expect(schemaFault(schema)).toMatch(/needs|has/);
  expect(schemaFault({ columns: DATE, featureCount: 4 })).toBeUndefined();
});
