import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { read, refusal } from '../../../../test/table-files.js';
import { encodeRows } from '../index.js';

const CLEAN = '+1 1:0.5 3:-2\n-1\n1 2:1e-3 4:7\n';
const OPTIONS = { labels: 'classes', partitions: 2 };
const TABLE = {
  schema: { format: 'libsvm', columns: [], featureCount: 4, label: { classes: [-1, 1] } },
  tables: [{ offsets: Uint32Array.of(0, 2, 2) }, { offsets: Uint32Array.of(0, 2) }],
  indices: [0, 2, 1, 3],
  values: [0.5, -2, 0.001, 7],
  labels: [1, 0, 1],
};

test.each(
  Object.entries({
    clean: CLEAN,
    'indices from 0': CLEAN.replace(/\d(?=:)/g, (index) => index - 1),
    'comments and qid': `# a comment\n${CLEAN.replace(/^\S+/gm, '$& qid:9').replaceAll('\n', '# 8:1\n')}`,
    'a byte-order mark, CRLF and blank lines': `\ufeff${CLEAN.replaceAll('\n', ' \r\n\r\n')}`,
    'tabs and runs of spaces': ` ${CLEAN.replaceAll(' ', '\t  ').trim()}`,
    'indices out of order': CLEAN.replace('1:0.5 3:-2', '3:-2 1:0.5'),
    gzip: gzipSync(CLEAN),
  }),
)('a file with %s gives the same partitions', async (_, data) => {
  expect(await read({ data }, OPTIONS)).toMatchObject(TABLE);
});

test('an index 0 in the last file sets the base for all', async () => {
  const table = await read({ a: '1 1:5', b: '2 0:6' }, { labels: 'numbers', partitions: 2 });
  expect(table).toMatchObject({ schema: { indexBase: 0, featureCount: 2 }, indices: [1, 0], labels: [1, 2] });
});

test('a part does not grow with the number of features', async () => {
  const { parts, schema } = await read({ a: '1 1000000:1' });
  expect(schema.featureCount).toBe(1_000_000);
  expect(JSON.stringify(parts[0]).length).toBeLessThan(1000);
});

test('a part much denser than the others is read whole', async () => {
  const dense = Array.from({ length: 500 }, (_, i) => `${i + 1}:1`).join(' ');
  const { values } = await read({ a: `1 ${dense}\n1 1:1 #${' '.repeat(50_000)}` }, { partitions: 2 });
  expect(values).toEqual(Array(501).fill(1));
});

test('a stored schema keeps its base, features and classes', async () => {
  const { schema } = await read({ a: CLEAN }, OPTIONS);
  const table = await read({ a: '1 2:3 9:1\n5 4:1' }, { schema, labels: 'classes' });
  expect(table).toMatchObject({ indices: [1, 3], values: [3, 1], labels: [1, -1] });
  expect(table.notices).toMatch(/ignored the indices above 4, up to 9[^]*has not seen "5"/);
  expect(await read({ a: '2:3 4:1' }, { schema })).toMatchObject({ indices: [1, 3], labels: [] });
  expect(await refusal({ a: '1 1:1\n1 0:1' }, { schema })).toMatch(/line 2: index 0, where indices start at 1/);
  expect((await read({ a: '1 0:1' }, { schema, indexBase: 0 })).indices).toEqual([0]);
  expect(encodeRows(schema, [{ 4: 1, 2: 3, 9: 1 }, [0, 0, 5, 0]])).toMatchObject({
    offsets: Uint32Array.of(0, 2, 3),
    indices: Uint32Array.of(1, 3, 2),
    values: Float64Array.of(3, 1, 5),
  });
  expect(() => encodeRows(schema, [{ 0: 1 }])).toThrow(/"0" is not an index/);
});

test('dropMissing leaves out a row, with its class and its indices', async () => {
  const table = await read({ a: `${CLEAN}7 9:nan\n2:1\n` }, { labels: 'classes', dropMissing: true });
  expect(table).toMatchObject({ schema: TABLE.schema, values: TABLE.values, tables: [{ rows: 3, dropped: 2 }] });
});

test.each([
  ['1 2:', /line 4, index 2: the value is missing/],
  ['1 2:oops', /line 4, index 2: "oops" is not a number/],
  ['1 2:0,5', /line 4, index 2: "0,5" is not one number; use a decimal point/],
  ['1,2 2:1', /line 4, label: "1,2" is not one number/],
  ['2:1 3:1', /line 4, label: the value is missing/],
  ['1 2:1 2:3', /line 4: index 2 appears twice/],
  ['1 2 3', /line 4: "2" is not index:value/],
  ['1 -2:3', /line 4: "-2:3" is not index:value/],
  ['1 99999999999:1', /line 4: the index of "99999999999:1" is above/],
])('the line %j is refused: %s', async (line, message) => {
  expect(await refusal({ a: CLEAN + line }, OPTIONS)).toMatch(message);
});

test('agaricus reads as one table and its test file as another', async ({ skip }) => {
  const path = fileURLToPath(new URL('../../../../../shared/data/libsvm/agaricus.txt', import.meta.url));
  skip(!existsSync(`${path}.train`), '../shared/data is absent');
  const { schema, sizes, values } = await read([`${path}.train`], { labels: 'classes' });
  expect([schema.label.classes, sizes, values.length]).toEqual([[0, 1], [6513], 6513 * 22]);
  expect(await read([`${path}.test`], { schema, labels: 'classes' })).toMatchObject({ sizes: [1611], notices: '' });
});
