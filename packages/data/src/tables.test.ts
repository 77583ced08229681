import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { folderOf, read, refusal } from '../../../test/table-files.js';
import { encodeRows, readTable } from './index.js';

const HEADER = 'x,colour,y,kind\n';
const ROWS = ['1.5,red,2,b\n', '3,blue,4,a\n', '5,red,6,b\n', '7,green,8,c\n'];
const CSV = HEADER + ROWS.join('');
const JSONL = ROWS.map((row) => {
  const [x, colour, y, kind] = row.trim().split(',');
  return `${JSON.stringify({ x: Number(x), colour, y: Number(y), kind })}\n`;
}).join('');
const OPTIONS = { label: ' KIND', labels: 'classes', oneHot: ['Colour'], partitions: 3 };
const TABLE = {
  features: ['x', 'colour=blue', 'colour=green', 'colour=red', 'y'],
  values: [1.5, 0, 0, 1, 2, 3, 1, 0, 0, 4, 5, 0, 0, 1, 6, 7, 0, 1, 0, 8],
  labels: [1, 0, 1, 2],
  sizes: [2, 1, 1],
  schema: { featureCount: 5, label: { name: 'kind', classes: ['a', 'b', 'c'] } },
};
const reversed = (text) => text.replace(/.+/g, (row) => row.split(',').reverse().join());
const trained = async (text = CSV, options = OPTIONS) =>
  JSON.parse(JSON.stringify((await read({ 'a.csv': text }, options)).schema));

test.each(
  Object.entries({
    CSV: { 'a.csv': CSV },
    'quoted CSV': { 'a.csv': CSV.replace(/[^,\n]+/g, ' "$&" ') },
    'padded CSV': { 'a.csv': CSV.replace(/[^,\n]+/g, ' $& ').replaceAll('\n', ',\r\n') },
    'aligned columns': { 'a.dat': CSV.replace(/([^,\n]+),?/g, '   $1') },
    'gzip under another name': { 'a.csv': gzipSync(`\ufeff${CSV}`) },
    'JSON Lines': { data: JSONL },
    'untidy JSON Lines': {
      'a.jsonl.gz': gzipSync(`\ufeff\n${JSONL.replace('1.5', '"1.5"').replaceAll('\n', ' \r\n\r\n')}`),
    },
    'a folder of unlike files': {
      'part-2.csv': HEADER + ROWS[0],
      'part-3.csv': HEADER,
      'part-4.csv': '',
      'part-10.csv.gz': gzipSync(reversed(HEADER.toUpperCase() + ROWS[1] + ROWS[2]).replaceAll(',', ';')),
      'sub/part-1.csv': ROWS[3],
      _SUCCESS: 'done',
      '.part-2.csv.crc': '\0',
      'README.md': 'Notes',
    },
  }),
)('%s gives the same table and partitions', async (_, contents) => {
  expect(await read(contents, OPTIONS)).toMatchObject(TABLE);
});

test('files come in the order named, and a glob in the order of its numbers', async () => {
  const folder = folderOf({ 'a10.csv': 'x\n3', 'a9.csv': 'x\n2', 'b[1].csv': 'x\n1' });
  expect((await read([join(folder, 'b[1].csv'), join(folder, 'a*.csv')])).values).toEqual([1, 2, 3]);
  expect(await refusal([join(folder, 'c*')])).toMatch(/no file matches/);
  expect(await refusal([folder, join(folder, 'a9.csv')])).toMatch(/a9.csv is named twice/);
});

test('the first rows decide the types, whichever files hold them', async () => {
  const options = { dropMissing: true };
  expect((await read({ a: 'x,y\n1,NA\n', b: 'x,y\n2,3\n' }, options)).values).toEqual([2, 3]);
});

test.each([
  ['10\n9\n+9\n9.0\n-0\n0', [0, 9, 10], [2, 1, 1, 1, 0, 0], /"-0" and "0" are one number.* --text/],
  ['b\nB\n-\nnone', ['-', 'B', 'b', 'none'], [2, 1, 0, 3], /line 3, column "y": "B" is another class than "b"/],
  ['red\nｒｅｄ.', ['red', 'ｒｅｄ.'], [0, 1], /"ｒｅｄ." is another class than "red"/],
  ['10\n9\n9\noops', ['10', '9', 'oops'], [0, 1, 1, 2], /line 5, column "y": "oops" is a class of its own/],
  ['"a ""b"""\né\ne\u0301', ['a "b"', 'é'], [0, 1, 1], /^$/],
  ['9007199254740993\n9007199254740992', ['9007199254740992', '9007199254740993'], [1, 0], /^$/],
])('the labels %j are the classes %j', async (cells, classes, labels, notice) => {
  const table = await read({ 'a.csv': `x,y\n${cells.replace(/^/gm, '1,')}` }, { label: 'y', labels: 'classes' });
  expect(table).toMatchObject({ labels, schema: { label: { classes } }, notices: expect.stringMatching(notice) });
});

test.each([
  ['x,y,c', (c) => `1,2,${c}`],
  ['c,x,y', (c) => `${c},1,2`],
  ['x,c,y', (c) => `1,${c},0,`],
])('a class that first appears late in %j is found', async (header, row) => {
  const text = [header, ...Array(60_000).fill(row(0)), row(1), row(0)].join('\n');
  const { schema, labels } = await read({ 'a.csv': text }, { label: 'c', labels: 'classes' });
  expect([schema.label.classes, labels.slice(-3)]).toEqual([
    [0, 1],
    [0, 1, 0],
  ]);
});

test.each([
  ['a.csv', `${HEADER}9,pink,NA,d\n${ROWS.join('')}9,,1,d\n9,pink,1,NA\n`],
  ['a.jsonl', `{"x":9,"colour":"pink","y":NaN,"kind":"d"}\n${JSONL}{"x":9,"y":1,"kind":"d"}\n{"x":[1]}`],
])('dropped rows of %s bring no category and no class', async (name, text) => {
  const table = await read({ [name]: text }, { ...OPTIONS, dropMissing: true, partitions: 1 });
  expect(table).toMatchObject({ ...TABLE, sizes: [4], tables: [{ dropped: 3, droppedAt: Uint32Array.of(0, 5, 6) }] });
});

test('a stored schema reads another file by name, and tells of what it has not seen', async () => {
  const schema = await trained();
  const contents = { 'b.csv': 'Kind;Y;other;colour;X\nc;0,5;7;red;1\nz;2;7;pink;3\n' };
  const values = [1, 0, 0, 1, 0.5, 3, 0, 0, 0, 2];
  const validation = await read(contents, { schema, labels: 'classes' });
  expect(validation).toMatchObject({ schema, values, labels: [2, -1] });
  expect(validation.notices).toMatch(/line 3, column "colour": .* not seen "pink".*\n.*column "kind": .* not seen "z"/);
  expect(await read(contents, { schema })).toMatchObject({ values, labels: [] });
  expect((await read({ 'b.jsonl': JSONL }, { schema })).values).toEqual(TABLE.values);
  expect(await refusal({ b: 'x,colour,y\n1,red,2' }, { schema, labels: 'classes' })).toMatch(/no column "kind"/);
  expect(await refusal({ b: '1 1:2' }, { schema })).toMatch(/is libsvm, but the model needs named columns/);
});

test('a file with no header has the columns of the first, with or without the label', async () => {
  const schema = await trained('7,5,3\n4,8,6\n', { label: 'column1' });
  expect((await read({ b: '9,4,2' }, { schema })).values).toEqual([4, 2]);
  expect(await read({ b: '4,2' }, { schema })).toMatchObject({
    values: [4, 2],
    notices: expect.stringMatching(/column2, column3/),
  });
  expect(await refusal({ b: '4,2,7,7' }, { schema })).toMatch(/no header, and its 4 columns cannot be those expected/);
});

test.each([
  [{ a: CSV }, { labels: 'classes' }, /name the column to predict with --label; .* has x, colour, y, kind/],
  [{ a: CSV }, { label: 'kind' }, /line 2, column "kind": "b" is not a number/],
  [{ a: CSV }, { label: 'y', columns: ['x', 'Y'] }, /"y" is the label; take it out of --columns/],
  [{ a: `${CSV}1,red,2,\n` }, OPTIONS, /line 6, column "kind": the value is missing/],
  [{ a: 'x,y\n1,"2"3\n4,5' }, {}, /line 2: text follows a closing quote/],
  [{ a: CSV, b: 'x,z\n1,2' }, {}, /b has no column "y"/],
  [{ a: CSV, b: 'x,y\n1,2\n3,?' }, {}, /b, line 3, column "y"/],
  [{ a: CSV, b: JSONL }, {}, /a is csv, but .*b is jsonl/],
  [{ a: '', b: HEADER }, {}, /none of the 2 files has rows/],
  [{ a: CSV }, { format: 'xlsx' }, /--format must be one of/],
  [{ 'a.json': '[\n[1]\n]' }, {}, /stands where object 1 should; write each row as/],
  [{ a: `${JSONL}{"x":1,` }, { dropMissing: true }, /line 5: .* is not one JSON object/],
  [{ a: `${JSONL}{"x":1}` }, {}, /line 5, column "y": the value is missing/],
  [{ a: `${JSONL}{"x":"oops","y":1}` }, {}, /line 5, column "x": "oops" is not a number/],
  [{ a: `${JSONL}{"x":[1],"y":1}` }, {}, /line 5, column "x": \[…\] is not a single value/],
])('%j with %j is refused: %s', async (contents, options, message) => {
  expect(await refusal(contents, options)).toMatch(message);
});

test('a label of measurements is not taken for classes', async () => {
  const text = `x,y\n${Array.from({ length: 10_001 }, (_, i) => `1,${i}.5`).join('\n')}`;
  expect(await refusal({ a: text }, { label: 'y', labels: 'classes' })).toMatch(/"y" has over 10000 different values/);
});

test('rows in memory, and files outside a job, are read as in one', async () => {
  const schema = await trained();
  const rows = [
    { y: 2, x: 1.5, colour: 'red', more: 1 },
    { X: 3, Colour: 'blue', Y: '4' },
    [5, 'red', 6],
    [7, 'green', 8],
  ];
  expect([...encodeRows(schema, rows).values]).toEqual(TABLE.values);
  expect(() => encodeRows(schema, [{ x: 1, y: 2 }])).toThrow(/row 0 has no column "colour"/);
  expect(() => encodeRows(schema, [[null, 'red', 1]])).toThrow(/row 0, column "x": the value is missing/);
  expect(() => encodeRows(schema, [[1, 2]])).toThrow(/row 0 has 2 values/);

  const values = [];
  for await (const table of readTable({ files: [folderOf({ a: CSV })], schema })) values.push(...table.values);
  expect(values).toEqual(TABLE.values);
});

test('true and false are 1 and 0 in CSV as in JSON Lines, also beside classes', async () => {
  const options = { label: 'k', labels: 'classes', dropMissing: true };
  const expected = { features: ['b'], values: [1, 0], labels: [0, 1] };
  expect(await read({ 'a.csv': 'b,k\nTrue,p\nFalse,q\n' }, options)).toMatchObject(expected);
  expect(await read({ 'a.jsonl': '{"b":true,"k":"p"}\n{"b":false,"k":"q"}\n' }, options)).toMatchObject(expected);
});

test('a key of numbers that only later JSON lines have is named', async () => {
  const { features, notices } = await read({ 'a.jsonl': `${'{"x":1}\n'.repeat(1000)}{"x":1,"y":2}\n` });
  expect(features).toEqual(['x']);
  expect(String(notices)).toMatch(/the first 1000 rows .* lack: y;/);
});
