import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { localContext, mergeSurveys, planGraph, schemaOfSurvey, surveyRows } from '#data';
import { folderOf, parquet, read, refusal } from '../../../test/table-files.js';

async function noticesOfGraph(content) {
  const notices = [];
  await planGraph({ files: [folderOf({ edges: content })] }, localContext({ warn: (line) => notices.push(line) }));
  return notices.join('\n');
}

test('folders whose escapes are not UTF-8 stay apart', async () => {
  const contents = { 'c=%E8/a.csv': 'x\n1', 'c=%E9/a.csv': 'x\n2', 'c=%C3%A9/a.csv': 'x\n3' };
  expect((await read(contents, { oneHot: ['c'] })).features).toEqual(['x', 'c=%E8', 'c=%E9', 'c=é']);
});

test('codes beyond 2⁵³ are not merged in silence', async () => {
  const codes = { 'a.parquet': parquet({ c: [9007199254740992n, 9007199254740993n] }) };
  expect((await read(codes, { infer: true })).features).toEqual(['c=9007199254740992', 'c=9007199254740993']);
  expect((await read(codes)).notices).toMatch(/looks like a code/);
  const classes = { 'a.svm': '9007199254740992 1:1\n9007199254740993 1:2\n' };
  expect(await refusal(classes, { labels: 'classes' })).toMatch(/line 1, label: a class of so many digits/);
});

test('words that could mean a gap are categories where there is no number', async () => {
  expect((await read({ 'a.parquet': parquet({ c: ['NA', 'None'] }) }, { infer: true })).features).toEqual([
    'c=NA',
    'c=None',
  ]);
  expect(await refusal({ 'a.csv': 'c\nEU\nNA\n' }, { oneHot: ['c'] })).toMatch(/\("NA"\); name the column in --text/);
});

test.each([
  ['a.txt', '3 2\n0.5 1.5\n1.5 2\n2.5 4\n'],
  ['a.csv', `6,3,red,blue\n${'1.5,2.5,0,1\n'.repeat(6)}`],
  ['a.svm', '3\n1 1:1\n0 2:1\n1 1:2\n'],
])('a size line in %s is no row', async (name, content) => {
  expect(await refusal({ [name]: content })).toMatch(/line 1: .* could be .*(size|number of rows)/);
});

test('an index and a weight that are used as features are named', async () => {
  const contents = { 'a.jsonl': '{"Unnamed: 0":0,"x":1,"sample_weight":2}\n' };
  expect((await read(contents)).notices).toMatch(/"Unnamed: 0" .* --exclude\n.*"sample_weight" .* --weight/);
  expect((await read(contents, { exclude: ['Unnamed: 0'], weight: 'sample_weight' })).notices).toBe('');
  expect((await read(contents, { columns: ['Unnamed: 0', 'sample_weight'] })).notices).toBe('');
});

test('a file beside its packed copy is refused', async () => {
  expect(await refusal({ 'a.csv': 'x\n1', 'a.csv.gz': gzipSync('x\n1') })).toMatch(/would double its rows/);
});

test('with gaps, a key that a JSON file leaves out is missing', async () => {
  const contents = { 'a.jsonl': '{"x":1,"z":2}\n', 'b.jsonl': '{"X":3}\n' };
  const { values, notices, schema } = await read(contents, { gaps: true });
  expect(values).toEqual([1, 2, 3, NaN]);
  expect(notices).toMatch(/b.jsonl have no z/);
  expect((await read({ 'c.json': '[{"z":5}]' }, { schema })).values).toEqual([NaN, 5]);
  expect(await refusal({ 'c.json': '[{"other":5}]' }, { schema })).toMatch(/has no column "x"/);
  expect(await refusal(contents)).toMatch(/has no column "z"/);
});

test('a graph that calls itself undirected in a column gets a notice', async () => {
  const typed = parquet({ source: ['a'], target: ['b'], Type: ['Undirected'] });
  for (const content of [typed, 'source,target,directed\na,b,false\n'])
    expect(await noticesOfGraph(content)).toMatch(/^[^\n]*set --undirected[^\n]*$/);
});

test('the marks of DIMACS and Pajek are no vertices', async () => {
  for (const content of ['p edge 3 2\ne 1 2\ne 2 3\n', '*Vertices 3\n*Arcs\n1 2\n2 3\n'])
    await expect(noticesOfGraph(content)).rejects.toThrow(/DIMACS or Pajek/);
});

test('partitions in memory that disagree on a type lose no category', () => {
  const partitions = [
    ['a', 'b', 'c', 'd'].map((c) => ({ c })),
    Array.from({ length: 3000 }, (_, i) => ({ c: i % 1500 })),
  ];
  const schemaBy = (options) =>
    schemaOfSurvey(partitions.map((rows) => surveyRows(rows, options)).reduce(mergeSurveys), options);
  expect(() => schemaBy({ infer: true })).toThrow(/"c" holds numbers or dates in one partition .* `oneHot`/);
  expect(schemaBy({ infer: true, oneHot: ['c'] }).columns[0].categories).toHaveLength(1504);
});

test('a partition in memory may lack a column, or have it only late', () => {
  const bare = Array.from({ length: 1000 }, () => ({ y: 1, x: null }));
  const partitions = [[{ y: 1, x: 2, c: 'a' }], bare, [...bare, { y: 1, c: 'b' }]];
  for (const options of [{ oneHot: ['c'], gaps: true }, { infer: true }]) {
    const given = { label: 'y', ...options };
    const { columns } = schemaOfSurvey(partitions.map((rows) => surveyRows(rows, given)).reduce(mergeSurveys), given);
    expect(columns).toEqual([{ name: 'x' }, { name: 'c', categories: ['a', 'b'] }]);
  }
  expect(surveyRows(bare, { label: 'y', gaps: true }).count).toBe(1000);
});

test('a title with a number in it is no edge', async () => {
  await expect(noticesOfGraph('Export 2024\n1 2\n2 3\n')).rejects.toThrow(/could be a title or an edge/);
  expect(await noticesOfGraph('root 1\n1 2\n2 3\n')).toBe('');
});
