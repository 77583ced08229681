import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { NameIndex, loadRatings, localContext, planRatings } from '#data';
import { folderOf, parquet, read, refusal } from '../../../test/table-files.js';

const WRITERS = {
  csv: (x) => `x\n${x}\n`,
  jsonl: (x) => `{"x":${x}}\n`,
  parquet: (x) => parquet({ x: [x] }),
};

describe.each(Object.entries(WRITERS))('folders of %s', (suffix, write) => {
  const contents = {
    [`year=2023/shop%20name=a%2Fb%3Dc/part.${suffix}`]: write(1),
    [`year=2024/shop%20name=__HIVE_DEFAULT_PARTITION__/part.${suffix}`]: write(2),
    [`year=2024/shop%20name=007/x=9/part.${suffix}`]: write(3),
  };

  test('are columns by name, and named in a notice otherwise', async () => {
    expect(await read(contents)).toMatchObject({
      values: [1, 3, 2],
      notices: expect.stringMatching(/year \(a folder's name\), shop name/),
    });
    expect((await read(contents, { columns: ['Year', 'x'] })).values).toEqual([2023, 1, 2024, 3, 2024, 2]);
    expect(await read(contents, { oneHot: ['shop_name'], dropMissing: true })).toMatchObject({
      features: ['x', 'shop name=007', 'shop name=a/b=c'],
      values: [1, 0, 1, 3, 1, 0],
    });
    expect(await refusal(contents, { oneHot: ['shop name'] })).toMatch(/column "shop name": the value is missing/);
  });
});

test('a folder names the user of its ratings', async () => {
  const context = localContext();
  const files = [folderOf({ 'user=ann/a.csv': 'item,rating\ntea,4\n', 'user=07/a.csv': 'item,rating\njam,2\n' })];
  const { users, items } = await loadRatings((await planRatings({ files }, context))[0], context);
  expect([users, items].map((names) => NameIndex.unpack(names).join())).toEqual(['07,ann', 'jam,tea']);
});

test('what is not part of the table is not read', async () => {
  const others = [
    '_temporary/0/a.csv',
    'k=1/_temporary/a.csv',
    '.staging/a.csv',
    '__MACOSX/a.csv',
    'a.csv.bak',
    'a.csv._COPYING_',
  ];
  const folder = folderOf({
    'a.csv': 'x\n1',
    '_k=1/a.csv': 'x\n2',
    ...Object.fromEntries(others.map((name) => [name, 'x\n9'])),
  });
  const valuesOf = async (...patterns) => (await read(patterns.map((pattern) => join(folder, pattern)))).values;
  for (const pattern of ['', '**', '**/*.csv']) expect(await valuesOf(pattern), pattern).toEqual([2, 1]);
  for (const pattern of ['_temporary', '_temporary/**/*.csv', '*/_temp*/*.csv', '*.bak'])
    expect(await valuesOf(pattern), pattern).toEqual([9]);
  await expect(valuesOf('a.csv', others[0])).rejects.toThrow(/_temporary holds a job's unfinished output/);
});

test.each([
  ['a Delta', '_delta_log/00000000000000000000.json', 'year=2024'],
  ['an Iceberg', 'metadata/00001-3f2a.metadata.json', 'data/year=2024'],
])('%s table is refused, however it is named', async (kind, log, inner) => {
  const [a, b] = [`t/${inner}/a.parquet`, `t/${inner}/b.parquet`];
  const folder = folderOf({ [`t/${log}`]: '{}', [a]: parquet({ x: [1] }), [b]: parquet({ x: [2] }) });
  for (const patterns of [['t'], [''], [`t/${inner}`], ['**/a.parquet'], [a, b]]) {
    expect(await refusal(patterns.map((pattern) => join(folder, pattern)))).toContain(
      `${join(folder, 't')} is ${kind} table`,
    );
  }
  expect((await read([join(folder, a)])).values).toEqual([1]);
});

test.each([
  [Buffer.from('\ufeffx,y\n1,2\n', 'utf16le'), /is UTF-16, not UTF-8; .*iconv -f UTF-16 /],
  [gzipSync(Buffer.from('x,y\n1,2\n', 'utf16le').swap16()), /iconv -f UTF-16BE/],
  [`PK\x03\x04${'\0'.repeat(26)}[Content_Types].xml`, /is a spreadsheet; save the sheet as CSV/],
  [gzipSync(`a.csv${'\0'.repeat(252)}ustar\0`), /tar xf/],
  [
    "% iris, \"plants\n@RELATION iris\n@attribute 'sepal length' real\n@attribute c {a,b}\n@data\n1,a\n",
    /ARFF .*\(sepal length, c\)/,
  ],
  ['%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n', /is a Matrix Market file/],
  ['{"x":{"0":1,"1":2}}', /orient="records"/],
  ['{\n "count": 1,\n "data": [\n  {"x": 1}\n ]\n}\n', /with rows under "data"; .*jq \.data/],
  ['[{"x":1},{"x":2},', /ends within its array/],
  ['[{"x":1},{"x":"}', /object 2: it never ends/],
  ['[{"x":1},{"x":null}]', /object 2, column "x": the value is missing/],
  ['x,y\n1,2\ny,x\n3,4\n', /line 3: "y,x" names the columns in another order/],
  ['6,2\n1,2\n3,4\n5,6\n7,8\n9,1\n2,3\n', /line 1: "6,2" could be data or the table's size/],
  ['7,3\n1,2,3\n4,5,6\n', /line 1: "7,3" does not name the 3 columns/],
  ['name,0,1,2\na,5,6,7\n', /could be names or data/],
])('case %# is refused with its cause', async (content, message) => {
  expect(await refusal({ a: content })).toMatch(message);
});

test.each([
  ['x,c\n1,u\n\ufeff"X", C \r\n2,v\n', 'c', /^$/],
  ['Export\nx,c\n1,u\nExport\nx,c\n2,v\n', 'c', /skipped "Export"/],
  ['# x c\n1 u\n# x c\n2 v\n', 'c', /^$/],
  ['0,1\n1,u\n0,1\n2,v\n', '1', /^$/],
  ['0,label\n1,u\n2,v\n', 'label', /^$/],
  ['Export of 3 May\n1, u\n2, v\n', 'column2', /skipped "Export of 3 May"/],
  ['Export of May,\n1,u\n2,v\n', 'column2', /skipped "Export of May,"/],
  ['Sales by the shop\n1 u\n2 v\n', 'column2', /skipped "Sales by the shop"/],
  ['2\n1,u\n2,v\n', '2', /skipped "2"/],
])('%j has two rows', async (text, label, notice) => {
  const options = { label, labels: 'classes', partitions: 2 };
  const expected = { values: [1, 2], sizes: [1, 1], schema: { label: { classes: ['u', 'v'] } } };
  expect(await read({ a: text }, options)).toMatchObject({ ...expected, notices: expect.stringMatching(notice) });
});

test('a title above rows of words leaves them all data', async () => {
  const contents = { a: 'Report\nred,yes\nblue,no\nred,no\n' };
  const options = { labels: 'classes', oneHot: ['1'] };
  expect((await read(contents, { ...options, label: 'column2' })).labels).toEqual([1, 0, 0]);
  expect(await refusal(contents, { ...options, label: '2' })).toMatch(/--header-line 1 for data/);
  expect((await read(contents, { ...options, label: '2', headerLine: 1 })).labels).toEqual([1, 0, 0]);
});

test('a header of a word and numbers that count is found', async () => {
  expect((await read({ a: 'Letter,1,2,3,4,5,6\nT,2,8,3,5,1,8\n' })).values).toEqual([2, 8, 3, 5, 1, 8]);
});

test('a row that only may be the header again stays data, with a notice', async () => {
  const table = await read({ a: 'a,b\na,x\ny,b\na,b\n' }, { oneHot: ['a', 'b'] });
  expect(table).toMatchObject({
    sizes: [3],
    notices: expect.stringMatching(/line 4: "a,b" repeats the header, and is read as data/),
  });
});

test('a JSON array gives the parts of JSON Lines, however it is laid out', async () => {
  const rows = Array.from({ length: 12_000 }, (_, x) => ({ note: `}{"\\${'é'.repeat(x % 9)}`, x, more: { a: [{}] } }));
  const lines = rows.map((row) => JSON.stringify(row));
  const { sizes } = await read({ a: lines.join('\n') }, { partitions: 5 });
  const forms = [
    JSON.stringify(rows),
    gzipSync(`\ufeff${JSON.stringify(rows, null, 2)}\r\n`),
    rows.map((row) => JSON.stringify(row, null, 1)).join('\n'),
  ];
  for (const a of forms) {
    const table = await read({ a }, { partitions: 5 });
    expect([table.sizes, table.values.join()]).toEqual([sizes, rows.map(({ x }) => x).join()]);
  }
});

test('JSON keeps the digits of long ids, and refuses bytes that are not UTF-8', async () => {
  const { features } = await read({ a: '{"id":9007199254740993}\n{"id":9007199254740992}' }, { oneHot: ['id'] });
  expect(features).toEqual(['id=9007199254740992', 'id=9007199254740993']);
  const latin = { a: Buffer.from('{"x":1,"c":"è"}\n{"x":2,"c":"é"}', 'latin1') };
  expect(await refusal(latin, { oneHot: ['c'] })).toMatch(/line 1, column "c": the text is not UTF-8/);
  expect((await read(latin)).values).toEqual([1, 2]);
});
