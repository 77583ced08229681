import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { InputError } from '#api';
import { localFiles as files } from '#engine/local-files.js';
import { featureNames, loadTable, planTable } from '../index.js';

const folder = mkdtempSync(join(tmpdir(), 'imru-data-'));
const file = join(folder, 'table.csv');
afterAll(() => rmSync(folder, { recursive: true }));

async function read(text, { partitions, ...options } = {}) {
  writeFileSync(file, text);
  const notices = [];
  const context = {
    partitions,
    requested: partitions !== undefined,
    logger: { warn: (line) => notices.push(line) },
    files,
  };
  const parts = await planTable({ files: [file], ...options }, context);
  // In order, so that of two bad rows the first is reported.
  const tables = [];
  for (const part of parts) tables.push(await loadTable(part, context));
  const values = tables.map((table) => [...table.values]);
  return { parts, tables, values, features: featureNames(parts[0].schema), notices: notices.join('\n') };
}

const CLEAN = 'name,x,y\nann,1.5,2\nbob,-3,4.25\ncy,5,6\ndee,7,8\n';
const HALVES = [
  [1.5, 2, -3, 4.25],
  [5, 6, 7, 8],
];

test.each(
  Object.entries({
    clean: CLEAN,
    'a byte-order mark': `\ufeff${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    CR: CLEAN.replaceAll('\n', '\r'),
    'no last line end': CLEAN.trim(),
    tabs: CLEAN.replaceAll(',', '\t'),
    semicolons: CLEAN.replaceAll(',', ';'),
    'decimal commas': CLEAN.replaceAll(',', ';').replaceAll('.', ','),
    'quoted decimal commas': CLEAN.replace(/(\d)\.(\d+)/g, '"$1,$2"'),
    'quotes and spaces': CLEAN.replace(/[^,\n]+/g, ' "$&" '),
    spaces: CLEAN.replaceAll(',', ' , '),
    'blank rows': `\n${CLEAN.replace('bob', '\n  \n,,\n\nbob')},,\n\n`,
    'a title': `Survey, 2024\n\n${CLEAN}`,
    'a padded title': `Survey,,\n,,\n${CLEAN}`,
    'group names': `,place,\n${CLEAN}`,
    'a separator after each row': CLEAN.replaceAll('\n', ',\n'),
    'a separator after each data row': CLEAN.replace(/\d$/gm, '$&,'),
    'semicolons in the text': CLEAN.replace(/^\w+/gm, '$&;a;b;c'),
    comments: `# by a, b, c\n# in May\n${CLEAN}`,
    'comments above spaces': `# by a b c\n# in May\n${CLEAN.replaceAll(',', ' ')}`,
    "NumPy's header": `# in May\n# ${CLEAN.replaceAll(',', ' ')}`,
    "R's row names": CLEAN.replace('name,', '').replaceAll(',', '\t'),
    "R's row numbers": '"x" "y"\n"1" 1.5 2\n"2" -3 4.25\n"3" 5 6\n"4" 7 8\n',
    "pandas' index": ',x,y\n3,1.5,2\n0,-3,4.25\n2,5,6\n1,7,8\n',
    'bare quotes between tabs': CLEAN.replaceAll(',', '\t').replace('bob', '"Big" Bob'),
    'Latin-1 in the text': Buffer.from(CLEAN.replace('ann', 'zoë'), 'latin1'),
  }),
)('a file with %s gives the same partitions', async (_, text) => {
  expect(await read(text, { partitions: 2 })).toMatchObject({ features: ['x', 'y'], values: HALVES });
});

test('every partition count reads each row once, despite quoted line ends', async () => {
  const rows = Array.from({ length: 12 }, (_, i) => i);
  const text = `note,x\n${rows.map((i) => `"a\n""b"",${100 + i}\n",${i}\n`).join('')}`;
  for (let partitions = 1; partitions <= 15; partitions++) {
    const { values } = await read(text, { partitions });
    expect(values).toHaveLength(partitions);
    expect(values.flat()).toEqual(rows);
  }
});

test('a long file splits by rows, whatever its bytes', async () => {
  const rows = Array.from({ length: 70_001 }, (_, i) => i);
  const plain = await read(`x\n${rows.join('\n')}`);
  const padded = await read(`x\r\n${rows.map((i) => (i < 9000 ? `"${i}"\r\n` : i)).join('\r\n')}`);
  expect(plain.values.flat()).toEqual(rows);
  expect(plain.tables.map((table) => Math.round(table.rows / 10))).toEqual(Array(8).fill(875));
  expect(padded.values).toEqual(plain.values);
});

test('columns are matched in any letter case, and come in the order asked for', async () => {
  expect(await read(CLEAN, { columns: ['Y', ' x'] })).toMatchObject({
    features: ['y', 'x'],
    values: [[2, 1.5, 4.25, -3, 6, 5, 8, 7]],
    notices: '',
  });
});

test.each([
  [CLEAN, {}, /left out .*name \("ann"\)/, [1.5, 2, -3, 4.25, 5, 6, 7, 8]],
  ['1,2\n3,4\n', {}, /no header, so line 1 is data/, [1, 2, 3, 4]],
  ['1,5;2,5\n3,5;4\n', {}, /no header/, [1.5, 2.5, 3.5, 4]],
  ['Survey,2024\nx,y\n1,2\n3,4\n', {}, /line 1: skipped "Survey,2024"/, [1, 2, 3, 4]],
  ['x y\n100 200\n', { separator: ' ' }, /^$/, [100, 200]],
  ['Title\n\nx\n1\n2\n', {}, /skipped "Title"/, [1, 2]],
  ['a,x\nb,1\nTotal,1\n', {}, /line 3: "Total" is read as data/, [1, 1]],
  ['a,x\nb,1\nMean,1\nc,2\n', {}, /line 3: "Mean" is read as data/, [1, 1, 2]],
  ['a,x\nmean,1\nmean,2\n', { columns: ['x'] }, /^$/, [1, 2]],
  ['a\tx\n"b\t1\nc\t2\n5"\t3\nd\t4\n', {}, /line 2: a quote joins several lines/, [3, 4]],
  ['a\tx\nd\t4\n"\t1\n"\t3\n', { columns: ['x'] }, /line 3: a quote joins several lines/, [4, 3]],
  ['a,x,y\n"b, c\nd",1,2\n', { columns: ['x'] }, /^$/, [1]],
  ['# x,y\n1,2\n', { columns: ['x'] }, /^$/, [1]],
  ['#,y\n1,2\n', { columns: ['#'] }, /^$/, [1]],
  ['# made in May\n1.5 2\n3 4\n', {}, /no header, so line 2 is data/, [1.5, 2, 3, 4]],
  ['Fit a\nB0 1.5\nData: y x\n1.5 2\n3 4\n5 6\n', { label: 'y' }, /header on line 3/, [2, 4, 6]],
  ['x,b\n1,True\n2,\n3,"FALSE"\n4,1\n', { dropMissing: true }, /^$/, [1, 1, 3, 0, 4, 1]],
  ['x,k\n1,a\n', { label: 'k', dropMissing: true }, /k \("a"\) holds text.*train logistic/, []],
  ['x;y\n1.234;1\n', { decimal: '.' }, /^$/, [1.234, 1]],
  ['x;y\n1.234;1\n', { decimal: ',' }, /^$/, [1234, 1]],
  ['x\n1,5\n2,5\n', { separator: ';' }, /^$/, [1.5, 2.5]],
  ['a,2019,2020\nb,1,2\n', { headerLine: 1 }, /left out/, [1, 2]],
  ['a,2019,2020\nb,1,2\n', { columns: ['2020'] }, /^$/, [2]],
])('%j with %j is read, with the notice %s', async (text, options, notice, values) => {
  const table = await read(text, options);
  expect(table.notices).toMatch(notice);
  expect(table.values).toEqual([values]);
});

test.each([
  ['', {}, /is empty/],
  ['x,y\n', {}, /no rows below its header/],
  ['a,b\nc,d\n', {}, /no column of numbers/],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), {}, /not UTF-8/],
  ['x,y\n1,2\n\n3,\n', {}, /table.csv, line 4, column "y": the value is missing.*--drop-missing/],
  ['x,y\nNA,NA\n1,2\n', {}, /line 2, column "x": the value is missing/],
  ['x,y\n1,oops\n3,4\n5,6\n', {}, /line 2, column "y": "oops" is not a number/],
  ['x\noops\n3\n5\n', {}, /line 2, column "x": "oops"/],
  ['oops,1\n2,3\n4,5\n', {}, /line 1, column "column1".*--header-line 1/],
  ['n,x\n"a\nb",1\nc,2\nd,0x10\n', { partitions: 3 }, /line 5, column "x"/],
  ['x,y\n1,2\n3\n4,5\n', {}, /line 3: "3" has 1 cell,/],
  ['x,y\n1,2\n3,4,5\n6,7\n', { dropMissing: true }, /line 3: "3,4,5" has 3 cells/],
  ['x,y\n1,2\n3,"4\n5,6\n', {}, /line 3: this row never ends/],
  ['x,y\n"1,234",2\n', {}, /line 2: "1,234" could be a fraction or thousands/],
  ['x;y\n1,5;2,5\n3.5;4\n', { dropMissing: true }, /line 3, column "x": "3.5" is unclear/],
  ['x\n1,5\n2,5\n', {}, /line 1: "x" does not name the 2 columns/],
  ['a,2019,2020\nb,1,2\n', {}, /could be names or data/],
  ['0,1\n0.5,2.5\n', {}, /could be names or data/],
  ['x;y\n1.234;1\n', {}, /line 2: "1.234" could be a fraction or thousands/],
  ['x\n1\n(2.5)\n3\n', { dropMissing: true }, /line 3.*minus in front/],
  ['x y\n100 200\n', {}, /line 2: "100 200" could be one cell or several/],
  ['x\n1\nTRUE\n3\n', {}, /line 3, column "x": "TRUE" is not a number/],
  ['x\n1\n$2.50\n3\n', { dropMissing: true }, /line 3.*without the currency/],
  ['x\ty\n7\t1\t2\n5\t3\t4\n', {}, /line 1: .* does not name the 3 columns/],
  [Buffer.from('x,größe\n1,2\n', 'latin1'), { label: 'größe' }, /no column "größe".*save the file as UTF-8/],
  ['PK\x03\x04\x14\0', {}, /a spreadsheet or a zip archive/],
  [Buffer.from('x,k\n3,mère\n', 'latin1'), { oneHot: ['k'] }, /line 2, column "k": .* as UTF-8/],
  ['x,x\n1,2\n', {}, /columns 1 and 2 are both named "x"/],
  [CLEAN, { columns: ['z'] }, /no column "z"; its columns are name, x, y/],
  [CLEAN, { columns: ['x', 'X'] }, /names "x" twice/],
  [CLEAN, { columns: ['name'] }, /line 2, column "name": "ann" is not a number/],
  [CLEAN, { files: [join(folder, 'absent.csv')] }, /absent.csv does not exist/],
])('%j with %j is refused: %s', async (text, options, message) => {
  const error = await read(text, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('dropMissing counts the rows that it leaves out', async () => {
  const { tables, values } = await read('x,y,n\n1,2,\n3,NA,a\n4,oops,b\n5\n6,7,c\n', { dropMissing: true });
  expect(tables[0]).toMatchObject({ rows: 2, dropped: 3 });
  expect(values).toEqual([[1, 2, 6, 7]]);
});

test.each([CLEAN.replace('7', '9'), CLEAN.replace('ann', 'annie'), CLEAN.slice(0, -8)])(
  'a file that becomes %j after the plan is not read',
  async (changed) => {
    const { parts } = await read(CLEAN, { partitions: 2 });
    writeFileSync(file, changed);
    await expect(loadTable(parts[1], { files })).rejects.toThrow(/changed during the run/);
  },
);
