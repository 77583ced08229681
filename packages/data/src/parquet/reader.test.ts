import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { loadTable, planTable } from '#data';
import { localFiles } from '#engine/local-files.js';
import { parquet, read, refusal } from '../../../../test/table-files.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SHARED = here('../../../../../shared/data/parquet/');

function typed(element, data) {
  const schema = [
    { name: 'root', num_children: 1 },
    { name: 'v', repetition_type: 'OPTIONAL', ...element },
  ];
  return { a: parquet({ v: data }, { schema }) };
}

const ids = Array.from({ length: 100 }, (_, i) => i);
const COLUMNS = {
  x: ids.map((i) => i / 4),
  big: ids.map((i) => BigInt(i) * 10_000_000_000n),
  note: ids.map((i) => `n${i}`),
  kind: ids.map((i) => 'cab'[i % 3]),
};

test.each(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'])('%s row groups give the partitions of CSV', async (codec) => {
  const options = { label: 'Kind', labels: 'classes', partitions: 3 };
  const rows = ids.map((i) => Object.values(COLUMNS).map((column) => column[i]));
  const { features, values, labels, sizes } = await read({ a: [Object.keys(COLUMNS), ...rows].join('\n') }, options);
  const slice = (start, end) =>
    Object.fromEntries(Object.entries(COLUMNS).map(([name, data]) => [name, data.slice(start, end)]));
  const form = { codec, rowGroupSize: 23, pageSize: 64 };
  const table = await read({ a: parquet(slice(0, 60), form), b: parquet(slice(60), form) }, options);
  expect(table).toMatchObject({ features, values, labels, sizes });
  expect(table.notices).toMatch(/left out .*note \(text\)/);
});

test.each([
  [{ type: 'BOOLEAN' }, [true, false], [1, 0]],
  [{ type: 'FLOAT' }, [0.5, -2], [0.5, -2]],
  [{ type: 'INT64', converted_type: 'DECIMAL', scale: 2, precision: 12 }, [30n, -1234n], [0.3, -12.34]],
  [{ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 9, converted_type: 'DECIMAL', scale: 1, precision: 20 }, [-3n], [-0.3]],
  [{ type: 'INT32', logical_type: { type: 'DECIMAL', scale: 1, precision: 5 } }, [15], [1.5]],
  [{ type: 'INT64', converted_type: 'TIMESTAMP_MICROS' }, [1_500_000n, -500_000n], [1.5, -0.5]],
  [{ type: 'INT32', converted_type: 'DATE' }, [2], [172_800]],
  [{ type: 'BYTE_ARRAY', converted_type: 'UTF8' }, ['1.5'], [1.5]],
])('%j is read as numbers', async (element, data, values) => {
  expect((await read(typed(element, data), { columns: ['v'] })).values).toEqual(values);
});

test.each([
  [{ type: 'INT64' }, [9007199254740993n, 9007199254740992n], ['9007199254740992', '9007199254740993']],
  [
    { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, converted_type: 'DECIMAL', scale: 0, precision: 38 },
    [-9007199254740993n, 12n],
    ['-9007199254740993', '12'],
  ],
  [{ type: 'INT64', converted_type: 'DECIMAL', scale: 2, precision: 12 }, [30n, -1200n], ['-12', '0.3']],
  [{ type: 'INT64', converted_type: 'TIMESTAMP_MICROS' }, [1001n, 1000n], ['0.001', '0.001001']],
])('the categories of %j keep their digits', async (element, data, categories) => {
  expect((await read(typed(element, data), { oneHot: ['v'] })).schema.columns[0].categories).toEqual(categories);
});

test('a date is kept as it would be written', async () => {
  const { tables } = await read(typed({ type: 'INT32', converted_type: 'DATE' }, [30]), {
    columns: ['v'],
    keep: ['v'],
  });
  expect(tables[0].kept).toEqual([['1970-01-31']]);
});

test('bytes that are not UTF-8 are no categories', async () => {
  const contents = typed({ type: 'BYTE_ARRAY' }, [Uint8Array.of(0xe8), Uint8Array.of(0xe9)]);
  expect(await refusal(contents, { oneHot: ['v'] })).toMatch(/column "v": its bytes are not UTF-8/);
});

test.each([
  ['id', { id: [4, 6] }],
  [{ kind: 'range', name: 'id', start: 4, stop: 8, step: 2 }, {}],
])('the pandas index %j is a feature only by name', async (index, stored) => {
  const kvMetadata = [{ key: 'pandas', value: JSON.stringify({ index_columns: [index] }) }];
  const contents = { a: parquet({ x: [1, 2], ...stored }, { kvMetadata }) };
  expect(await read(contents)).toMatchObject({
    values: [1, 2],
    notices: expect.stringContaining("id (a data frame's index)"),
  });
  expect((await read(contents, { columns: ['id', 'x'], partitions: 2 })).values).toEqual([4, 1, 6, 2]);
});

test('a part reads little more than its own pages of a row group', async () => {
  const x = Array.from({ length: 100_000 }, (_, i) => i + 0.5);
  const { parts } = await read(
    { a: parquet({ x }, { rowGroupSize: x.length, pageSize: 65_536, codec: 'UNCOMPRESSED' }) },
    { partitions: 8 },
  );
  let bytes = 0;
  const files = {
    ...localFiles,
    read: (path, range) => ((bytes += range.end - range.start), localFiles.read(path, range)),
  };
  expect([...(await loadTable(parts[6], { files })).values]).toEqual(x.slice(75_000, 87_500));
  expect(bytes).toBeLessThan(250_000);
});

test.each([
  ['a dictionary', (i) => (i === 150_000 ? 'late' : 'ab'[i % 2]), ['a', 'b', 'late'], 0.2],
  ['no dictionary', (i) => i % 2 === 0, ['false', 'true'], 0.1],
])('a plan reads other columns only beside a new class, in a label with %s', async (_, labelOf, classes, share) => {
  const x = Array.from({ length: 200_000 }, (__, i) => i + 0.5);
  const bytes = parquet({ x, y: x.map((__, i) => labelOf(i)) }, { rowGroupSize: 10_000, codec: 'UNCOMPRESSED' });
  const { parts } = await read({ a: bytes }, { columns: ['x'] });
  let count = 0;
  const files = {
    ...localFiles,
    read: (path, range) => ((count += range.end - range.start), localFiles.read(path, range)),
  };
  const options = { files: [parts[0].pieces[0].path], label: 'y', labels: 'classes', dropMissing: true };
  const [{ schema }] = await planTable(options, { files, partitions: 1, logger: { warn() {} } });
  expect(schema.label.classes).toEqual(classes);
  expect(count).toBeLessThan(share * bytes.length);
});

test('a null is an error with its row, or is dropped with its class', async () => {
  const contents = { a: parquet({ x: [1, 2, null, NaN], y: [true, false, true, false], c: ['a', 'b', 'z', 'z'] }) };
  expect(await refusal(contents, { partitions: 2 })).toMatch(/a, row 3, column "x": the value is missing/);
  expect(await read(contents, { dropMissing: true, label: 'c', labels: 'classes', oneHot: ['y'] })).toMatchObject({
    features: ['x', 'y=false', 'y=true'],
    values: [1, 0, 1, 2, 1, 0],
    schema: { label: { classes: ['a', 'b'] } },
    tables: [{ dropped: 2 }],
  });
});

test('a file that is cut short, damaged or changed is refused', async () => {
  const bytes = parquet(COLUMNS);
  expect(await refusal({ a: bytes.subarray(0, -1) })).toMatch(/does not end as a Parquet file does/);
  expect(await refusal({ a: Buffer.from(bytes).fill(255, 5, 40) })).toMatch(/column "x", cannot be read as Parquet/);
  const { parts } = await read({ a: parquet({ x: [1.5] }) });
  writeFileSync(parts[0].pieces[0].path, parquet({ x: [2.5] }));
  await expect(loadTable(parts[0], { files: localFiles })).rejects.toThrow(/changed during the run/);
});

test('flights-3m.parquet, which is packed with zstd, reads as it is', async () => {
  const path = here('../../../../node_modules/vega-datasets/data/flights-3m.parquet');
  const notices = [];
  const context = {
    files: localFiles,
    partitions: 300,
    requested: true,
    logger: { warn: (line) => notices.push(line) },
  };
  const parts = await planTable({ files: [path] }, context);
  expect(parts.reduce((rows, part) => rows + part.rows, 0)).toBe(3_000_000);
  expect(notices.join()).toMatch(/date \(times\), origin \(text\), destination \(text\)/);
  const { schema, values } = await loadTable(parts[0], context);
  expect(schema.columns).toEqual([{ name: 'delay' }, { name: 'distance' }]);
  expect([...values.subarray(0, 4)]).toEqual([33, 2176, 19, 215]);
});

test('the files of the Parquet project read right', async ({ skip }) => {
  skip(!existsSync(SHARED), '../shared/data is absent');
  const plain = await read([`${SHARED}alltypes_plain.parquet`], { partitions: 3 });
  expect(plain.values.slice(8, 16)).toEqual([5, 0, 1, 1, 1, 10, Math.fround(1.1), 10.1]);
  expect(plain.sizes).toEqual([3, 3, 2]);
  const snappy = await read([`${SHARED}alltypes_plain.snappy.parquet`], { columns: ['id', 'timestamp_col'] });
  expect(snappy.values).toEqual([6, Date.UTC(2009, 3, 1) / 1000, 7, Date.UTC(2009, 3, 1, 0, 1) / 1000]);

  const expected = `${SHARED}delta_encoding_optional_column_expect.csv`;
  const names = readFileSync(expected, 'utf8').split('\n', 1)[0].match(/\w+/g);
  expect(names).toHaveLength(17);
  for (const [i, name] of names.entries()) {
    const options = { columns: [name], oneHot: i < 9 ? [] : [name], dropMissing: true, partitions: 2 };
    const { features, values, tables } = await read([expected], options);
    expect(await read([`${SHARED}delta_encoding_optional_column.parquet`], options)).toMatchObject({
      features,
      values,
      tables: tables.map(({ droppedAt }) => ({ droppedAt })),
    });
  }
});
