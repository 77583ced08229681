import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { folderOf, read, refusal } from '../../../test/table-files.js';
import { explainDropped, featureNames, loadTable, localContext, planTable, rowPositions, scanTable } from '#data';
import { encodeRows, mergeSurveys, schemaOfSurvey, surveyRows, tableOfRows } from '#data';

const csvOf = (rows) =>
  [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map((cell) => cell?.toISOString?.() ?? cell))].join(
    '\n',
  );
const FORMATS = {
  csv: (rows) => ({ 'a.csv': csvOf(rows) }),
  jsonl: (rows) => ({ 'a.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') }),
  parquet: (rows) => {
    const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => row[name]) }));
    return { 'a.parquet': Buffer.from(parquetWriteBuffer({ columnData })) };
  },
};
const SOURCES = Object.keys(FORMATS).concat('memory');
const TYPED = SOURCES.slice(1);

/** One table of `rows`, by way of a format. */
async function through(source, rows, options) {
  const notices = [];
  if (source !== 'memory') {
    const { tables, notices: told } = await read(FORMATS[source](rows), options);
    return { ...tables[0], values: [...tables[0].values], notices: told };
  }
  const table = tableOfRows(rows, options, { warn: (line) => notices.push(line) });
  return { ...table, values: [...table.values], notices: notices.join('\n') };
}
const column = (cells) => cells.map((c) => ({ c, x: 1 }));
const categoriesOf = ({ schema }) => schema.columns[0].categories;

// A Saturday at half past nine, and the Wednesday before 1970.
const [SATURDAY, WEDNESDAY] = [new Date('2024-03-02T09:30:00.250Z'), new Date('1969-12-31T23:00:00Z')];
const ROWS = [
  { id: '007', x: 1.5, colour: 'red', at: SATURDAY, w: 2, y: 10 },
  { id: '008', x: null, colour: 'blue', at: null, w: 0.5, y: 20 },
  { id: '009', x: 4, colour: 'pink', at: SATURDAY, w: 1, y: null },
  { id: '010', x: -999, colour: null, at: WEDNESDAY, w: 0, y: 30 },
];
const ALL = {
  label: 'y',
  weight: 'w',
  oneHot: ['colour'],
  dates: ['at'],
  keep: ['id'],
  naValues: ['-999'],
  gaps: true,
};

describe.each(SOURCES)('from %s', (source) => {
  test('a table holds gaps, codes, dates, weights and text', async () => {
    const table = await through(source, ROWS, { ...ALL, codes: true });
    expect(featureNames(table.schema)).toEqual(['x', 'colour', 'at:time', 'at:month', 'at:weekday', 'at:hour']);
    expect(table).toMatchObject({
      values: [
        [1.5, 1, 1709371800.25, 3, 5, 9],
        [NaN, 0, NaN, NaN, NaN, NaN],
        [NaN, NaN, -3600, 12, 2, 23],
      ].flat(),
      labels: Float64Array.of(10, 20, 30),
      weights: Float64Array.of(2, 0.5, 0),
      kept: [['007', '008', '010']],
      droppedKept: [['009']],
      droppedBy: new Map([['y', 1]]),
    });
    expect([...rowPositions(table)]).toEqual([0, 1, 3]);
  });

  test('a stored schema needs no options, whatever it was made from', async () => {
    const first = await through('csv', ROWS, ALL);
    const schema = JSON.parse(JSON.stringify(first.schema));
    const { values, weights } = first;
    expect(await through(source, ROWS, { schema, labels: 'numbers' })).toMatchObject({ values, weights });
    const coded = await through(source, ROWS, { schema, codes: true, keep: ['colour'] });
    expect(coded.values.filter((_, i) => i % 6 === 1)).toEqual([1, 0, -1, NaN]);
    expect(coded.kept).toEqual([['red', 'blue', 'pink', '']]);
    expect(coded.weights).toBeUndefined();
  });

  test('one-hot features can stay sparse', async () => {
    const table = await through(source, ROWS, {
      columns: ['colour', 'w'],
      oneHot: ['colour'],
      gaps: true,
      sparse: true,
    });
    expect([[...table.offsets], [...table.indices], table.values]).toEqual([
      [0, 2, 4, 6, 6],
      [2, 3, 0, 3, 1, 3],
      [1, 2, 1, 0.5, 1, 1],
    ]);
  });

  test('every column is typed with no option but the label', async () => {
    const rows = Array.from({ length: 1500 }, (_, i) => ({
      PassengerId: i,
      name: `person ${i}`,
      x: i % 7 ? i / 4 : null,
      zip: `0${i % 3}`,
      day: `2024-01-${10 + (i % 20)}`,
      shop_id: i % 5,
      late: i < 1200 && source !== 'parquet' ? null : i,
      y: i % 2,
    }));
    const table = await through(source, rows, { label: 'y', labels: 'auto', infer: true, codes: true });
    expect(table.schema.columns).toMatchObject([
      { name: 'x' },
      { categories: ['00', '01', '02'] },
      { date: true },
      { name: 'shop_id' },
      { name: 'late' },
    ]);
    expect(table.values.slice(8, 16)).toEqual([0.25, 1, 1704931200, 1, 3, 0, 1, rows[1].late ?? NaN]);
    expect(table.schema.label.classes).toEqual([0, 1]);
    expect(table.notices).toMatch(/"y" holds 2 classes[^]*left out PassengerId \(an id\), name \(an id\)/);
    expect((await through(source, rows, { label: 'shop_id', labels: 'auto', gaps: true })).schema.label).toEqual({
      name: 'shop_id',
    });
  });

  test.each([
    [
      ['02134', '00501', '10', '9'],
      ['9', '10', '00501', '02134'],
    ],
    [
      ['01', '1'],
      ['01', '1'],
    ],
    [
      ['-9007199254740993', '-9007199254740992'],
      ['-9007199254740992', '-9007199254740993'],
    ],
    [
      ['12E3', '12000'],
      ['12000', '12E3'],
    ],
  ])('the codes %j stay as written', async (cells, categories) => {
    expect(categoriesOf(await through(source, column(cells), { oneHot: ['c'] }))).toEqual(categories);
  });

  test.each([
    [{ weight: 'x' }, /column "x": a weight cannot be negative/],
    [{ dates: ['colour'] }, /column "colour": "red" is not a date/],
  ])('%j is refused', async (options, message) => {
    await expect(through(source, [ROWS[0], { ...ROWS[0], x: -1 }], { columns: ['w'], ...options })).rejects.toThrow(
      message,
    );
  });
});

test.each(TYPED)('text from %s is never merged as a number, nor taken for missing', async (source) => {
  const versions = await through(source, column(['3.10', '3.1']), { oneHot: ['c'] });
  expect([categoriesOf(versions), versions.notices]).toEqual([['3.1', '3.10'], '']);
  const { schema } = await through(source, column(['EU', 'NA']), { oneHot: ['c'], codes: true });
  expect((await through('csv', column(['NA']), { schema })).values).toEqual([1, 1]);
  expect((await through(source, column(['null']), { schema })).values).toEqual([-1, 1]);
  const one = await through(source, column(['3.1']), { oneHot: ['c'], codes: true });
  expect((await through('csv', column(['3.10']), { schema: one.schema })).values).toEqual([-1, 1]);
});

test('a column of codes that is used as numbers by default gets a notice', async () => {
  expect((await through('csv', column(['10001', '00501']), {})).notices).toMatch(/"00501" looks like a code/);
  expect((await through('csv', column(['10001', '00501']), { columns: ['c'] })).notices).toBe('');
});

test('CSV says when it merges spellings, and `text` keeps them apart', async () => {
  const merged = await through('csv', column(['250.1', '250.10', '3']), { oneHot: ['c'] });
  expect(categoriesOf(merged)).toEqual(['3', '250.1']);
  expect(merged.notices).toMatch(/line 3, column "c": "250.1" and "250.10" are one number.* --text/);
  const apart = await through('csv', column(['250.1', '250.10', 'NA']), { oneHot: ['c'], text: ['c'] });
  expect([categoriesOf(apart), apart.notices]).toEqual([['250.1', '250.10', 'NA'], '']);
});

test.each([
  [
    ['01', '02'],
    [1, 2n, '01', '1', 3],
    [0, 1, 0, -1, -1],
  ],
  [
    ['01', '001', '02'],
    [1, 2],
    [-1, 2],
  ],
  [['01', '1'], [1], [1]],
  // As a released model has stored 01 and 2.0.
  [
    ['1', '2'],
    ['01', 1, '2.0', '+2'],
    [0, 0, 1, 1],
  ],
])('among %j, the cells %s find %j', (categories, cells, codes) => {
  const schema = { format: 'csv', columns: [{ name: 'c', categories }], featureCount: 1, codes: true };
  expect([...encodeRows(schema, column(cells)).values]).toEqual(codes);
});

test('a CSV cell 1 finds 01, unless the column is `text`', async () => {
  const codeOf = async (text) => {
    const { schema } = await through('csv', column(['01', '02']), { oneHot: ['c'], codes: true, text });
    return (await through('csv', column(['2']), { schema })).values[0];
  };
  expect([await codeOf([]), await codeOf(['c'])]).toEqual([1, -1]);
});

test('a Parquet date that was read as a number is found in CSV and in objects', async () => {
  const { schema } = await through('parquet', [ROWS[0]], { columns: ['at'] });
  for (const source of SOURCES) expect((await through(source, [ROWS[3]], { schema })).values).toEqual([-3600]);
});

test('Parquet dates as categories are their seconds, which any date finds', async () => {
  const { schema, values } = await through('parquet', [ROWS[0], ROWS[3]], {
    columns: ['at'],
    oneHot: ['at'],
    codes: true,
  });
  expect([schema.columns, values]).toEqual([[{ name: 'at', categories: ['-3600', '1709371800.25'] }], [1, 0]]);
  for (const source of SOURCES)
    expect(await through(source, [ROWS[0]], { schema })).toMatchObject({ values: [1], notices: '' });
});

test('a column is given by position, unless one has that name', async () => {
  const contents = { 'a.csv': 'a,b,1,d\n1,2,3,4\n5,6,7,8' };
  const table = await read(contents, { label: '4', exclude: ['1'], weight: '2', headerLine: 1 });
  expect(table).toMatchObject({ features: ['a'], labels: [4, 8], schema: { weight: 'b' } });
  expect((await read({ b: 'd,x,y,a\n9,0,0,1' }, { schema: table.schema, label: '4' })).labels).toEqual([9]);
  expect(await refusal(contents, { label: '5', headerLine: 1 })).toMatch(/no column "5"/);
});

test('the columns that cost rows are named', async () => {
  const text = 'age,ticket,y\n1,11,0\n,12,0\n,A/5,1\n4,PC 1,1\n5,PC 2,0\n6,13,1\n7,14,1';
  const { tables, notices } = await read({ a: text }, { label: 'y', dropMissing: true, partitions: 2 });
  expect(explainDropped(tables.flatMap(({ droppedBy }) => [...droppedBy]))).toBe('"ticket" in 3, "age" in 2');
  expect(notices).toMatch(/"ticket" has text such as "A\/5" in 3 of the first 7 rows.* --exclude/);
});

test('a word is no gap, unless it is declared or is a stray among numbers', async () => {
  const contents = { a: `x,y\n${Array.from({ length: 12 }, (_, i) => `${i},1\n`).join('')}unknown,1` };
  expect(await refusal(contents, { gaps: true })).toMatch(
    /line 14, column "x": "unknown" is not a number.* --na-values/,
  );
  expect((await read(contents, { gaps: true, naValues: ['unknown'] })).values.slice(-2)).toEqual([NaN, 1]);
  const inferred = await read(contents, { infer: true });
  expect(inferred.values.slice(-2)).toEqual([NaN, 1]);
  expect(inferred.notices).toMatch(/"unknown" is taken for a missing value/);
});

test.each([
  ['a.csv', (i) => `${i},k${i % 3},${i % 10 ? i : ''}`, 'x,c,y\n', { label: 'y', oneHot: ['c'] }],
  ['a.svm', (i) => `${i % 10 ? i : 'nan'} 1:${i} ${2 + (i % 3)}:1`, '', { labels: 'numbers' }],
])('batches of %s have the rows of the table, and know their positions', async (name, line, header, given) => {
  const files = [folderOf({ [name]: header + Array.from({ length: 100 }, (_, i) => line(i)).join('\n') })];
  const context = localContext(undefined, 3);
  for (const part of await planTable({ files, gaps: true, ...given }, context)) {
    const whole = await loadTable(part, context);
    const seen = { values: [], labels: [], positions: [], sizes: [] };
    const visit = (batch) => {
      seen.values.push(...batch.values);
      seen.labels.push(...batch.labels);
      seen.positions.push(...rowPositions(batch));
      seen.sizes.push(batch.rows);
    };
    await scanTable(part, context, visit, 7);
    expect(seen).toMatchObject({ values: [...whole.values], labels: [...whole.labels], positions: [...whole.labels] });
    expect(Math.max(...seen.sizes)).toBe(7);
    expect(whole.rows + whole.dropped).toBe(part.rows);
  }
});

test('many categories are listed in one part, and held once', async () => {
  const contents = { a: `c,x\n${Array.from({ length: 12_000 }, (_, i) => `k${100_000 + i},1`).join('\n')}` };
  const { parts, tables, values } = await read(contents, { columns: ['c'], oneHot: ['c'], codes: true, partitions: 3 });
  expect(parts.map((part) => categoriesOf(part).length)).toEqual([12_000, 0, 0]);
  expect(categoriesOf(tables[2])).toBe(categoriesOf(tables[1]));
  expect(values).toEqual([...Array(12_000).keys()]);
  expect(await refusal(contents, { oneHot: ['c'] })).toMatch(/over 10000 different values.* `sparse`/);
});

test('rows in memory decide one schema, however they are divided', () => {
  const rows = Array.from({ length: 3000 }, (_, i) => ({ id: `u${i}`, c: `k${Math.floor(i / 700)}`, x: i, y: i % 3 }));
  const options = { label: 'y', labels: 'classes', infer: true };
  const surveys = [rows.slice(0, 5), [], rows.slice(5, 1500), rows.slice(1500)].map((some) =>
    surveyRows(some, options),
  );
  const schema = schemaOfSurvey(surveys.reduce(mergeSurveys), options);
  expect(schema).toEqual(tableOfRows(rows, options).schema);
  expect(featureNames(schema)).toEqual(['c=k0', 'c=k1', 'c=k2', 'c=k3', 'c=k4', 'x']);
});

test('arrays in memory are named by `columns`, and messages name options', () => {
  const options = { columns: ['y', 'c', 'x'], label: 'y', oneHot: ['c'], name: 'data[0]' };
  expect([
    ...tableOfRows(
      [
        [1, 'b', 5],
        [2, 'a', 6],
      ],
      options,
    ).values,
  ]).toEqual([0, 1, 5, 1, 0, 6]);
  expect(() =>
    tableOfRows(
      [
        [1, 'b', 5],
        [2, 'a', null],
      ],
      options,
    ),
  ).toThrow(/data\[0\], row 1, column "x": .* set `dropMissing`/);
});

test.each([
  [{ label: 'y', exclude: ['y'] }, /"y" is the label; take it out of --exclude/],
  [{ oneHot: ['colour'], exclude: ['colour'] }, /take it out of --one-hot/],
  [{ exclude: ['nope'] }, /has no column "nope"/],
  [{ label: 'y', text: ['y'] }, /take it out of --text/],
])('the options %j are refused', async (options, message) => {
  expect(await refusal([join(folderOf(FORMATS.csv(ROWS)), 'a.csv')], options)).toMatch(message);
});

test('a label of many dates is refused, and not cut to the first of them', async () => {
  const days = Array.from({ length: 1200 }, (_, i) => `${i},${new Date(i * 86_400_000).toISOString()}\n`);
  expect(await refusal({ 'a.csv': `x,y\n${days.join('')}` }, { label: 'y', labels: 'auto' })).toMatch(
    /"y" holds dates/,
  );
});
