import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { NameIndex, loadGraph, loadRatings, planGraph, planRatings } from '#data';
import { localFiles } from '#engine/local-files.js';

const folder = mkdtempSync(join(tmpdir(), 'imru-lists-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
let written = 0;

async function read(plan, load, contents, options) {
  const files = [contents].flat().map((content) => {
    const path = join(folder, `${written++}.txt`);
    writeFileSync(path, content);
    return path;
  });
  const warnings = [];
  const context = {
    files: localFiles,
    logger: { warn: (text) => warnings.push(text) },
    partitions: 3,
    requested: true,
  };
  // In order, so that of two bad rows the first is reported.
  const parts = [];
  for (const part of await plan({ files, ...options }, context)) parts.push(await load(part, context));
  return { parts, warnings: warnings.join('\n') };
}

async function graph(contents, options) {
  const { parts, warnings } = await read(planGraph, loadGraph, contents, options);
  const edges = parts.flatMap(({ vertices, sources, targets }) => {
    const names = NameIndex.unpack(vertices);
    return Array.from(sources, (source, i) => `${names[source]}>${names[targets[i]]}`);
  });
  return { edges: edges.join(' '), vertices: new Set(parts.flatMap((p) => NameIndex.unpack(p.vertices))), warnings };
}

async function ratings(contents, options) {
  const { parts, warnings } = await read(planRatings, loadRatings, contents, options);
  const rows = parts.flatMap(({ users, items, userOf, itemOf, values }) =>
    Array.from(values, (value, i) => [NameIndex.unpack(users)[userOf[i]], NameIndex.unpack(items)[itemOf[i]], value]),
  );
  return { rows: rows.join(' '), dropped: parts.reduce((total, { dropped }) => total + dropped, 0), warnings };
}

const ADJACENCY = { format: 'adjacency' };

describe('edge lists', () => {
  test.each([
    ['spaces', '1 2\n1 3\n3 1'],
    ['mixed blanks', '1\t2\n  1   3 \n3\t1\n'],
    ['commas', '1, 2\n"1","3"\n3,1,\n'],
    ['semicolons and decimal commas', '1;2;0,5\n1;3;1,5\n3;1;2\n'],
    ['spaces and decimal commas', '1 2 0,5\n1 3 1,5\n3 1 2,5\n'],
    ['some weights', '1 2 7\n1 3\n3 1 1e-3\n'],
    ['comments', '# a graph\n% of three\n1 2 # first\n\n# more\n1 3\n3 1\n'],
    ['a BOM, CRLF and blank rows', '\ufeff1,2\r\n,\r\n1,3\r\n\r\n3,1\r\n'],
    ['a header', 'FromNodeId\tToNodeId\n1\t2\n1\t3\n3\t1\n'],
    ['a header in another order', ',Weight,Target,Source\n0,9,2,1\n1,9,3,1\n2,9,1,3\n'],
    ['a repeated header', 'from,to\n1,2\nfrom,to\n1,3\n3,1\n'],
    ['NetworkX data', "1 2 {}\n1 3 {'weight': 2, 'a': 1}\n3 1 {}\n"],
    ['Matrix Market', '%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n1 3\n3 1\n'],
    ['gzip', gzipSync('1 2\n1 3\n3 1\n')],
    ['files of several forms', ['src,dst\n1,2\n', '# none\n', gzipSync('1 3\n3 1\n')]],
  ])('%s', async (_, contents) => {
    expect(await graph(contents)).toMatchObject({ edges: '1>2 1>3 3>1', warnings: '' });
  });

  test.each([
    ['a b\nb c\n', {}, 'a>b b>c'],
    ['a b 3\nc d\ne f\n', {}, 'a>b c>d e>f'],
    ['id,fan,idol\n1,7,8\n2,8,9\n', {}, '7>8 8>9'],
    ['P1 P2\nP3 P4\n', {}, 'P1>P2 P3>P4'],
    ['a b\nc d\n', { headerLine: 0 }, 'a>b c>d'],
    ['a b\nc d\n', { headerLine: 1 }, 'c>d'],
    ['New York\tSão Paulo\nSão Paulo\t"#1"\n', {}, 'New York>São Paulo São Paulo>#1'],
    ['source,target\n07,7\nNA,\u00a07\n', {}, '07>7 NA>7'],
    ['day,Fan,Idol,note\n1,a,b,x\n2,c,d,\n', { columns: ['idol', 'fan'] }, 'b>a d>c'],
    ['9 1 2 5\n9 2 3 6\n', { columns: ['2', '3'] }, '1>2 2>3'],
    ['1 2 3\n2 3 1\n', { format: 'edges' }, '1>2 2>3'],
    ['1 2 1\n2 3 1\n3 1 1\n', {}, '1>2 2>3 3>1'],
  ])('reads %j with %j', async (text, options, edges) => {
    expect((await graph(text, options)).edges).toBe(edges);
  });

  test.each([
    ['Links from 2023 to 2024\n\n1 2\n2 1\n', /line 1: skipped "Links from 2023 to 2024"/],
    ['Links,\nsource,target\n1,2\n2,1\n', /line 1: skipped "Links,"/],
    ['fan,idol\n1,2\n2,1\n', /using "fan" as the source, "idol" as the target/],
    ['1 2\n#tag 1\n2 1\n', /line 2: skipped "#tag 1".*in quotes/],
  ])('says what it made of %j', async (text, warning) => {
    expect(await graph(text)).toMatchObject({ edges: '1>2 2>1', warnings: expect.stringMatching(warning) });
  });

  test('points out a word among numbers', async () => {
    expect((await graph(`${'1 2\n'.repeat(9)}Total 9\n`)).warnings).toMatch(/line 10: read "Total" as a name/);
  });

  test.each([
    ['fan idol\na b\nb a\n', /line 1: "fan idol" could be a header or data; set --header-line 1/],
    ['from to\nto and\n', /could be a header or data/],
    ['1 2 3 4\n2 1\n', /line 1: .* has 4 cells.*--format adjacency/],
    ['1 2\n2\n', /line 2: .* has 1 cell/],
    [`${'1 2\n'.repeat(1500)}2 3 4 5\n`, /line 1501: the row has 4 cells/],
    ['1 2 3\n2 3\n3 1 2\n', /could be a weighted edge or two neighbours/],
    ['a b c\na c b\n', /line 1, column 3: "c" is not a weight/],
    ['3 5\n1 2\n1 3\n2 1\n2 3\n3 1\n', /numbers of vertices and edges; set --header-line 1/],
    ['1: 2\n2: 1\n', /line 1: .* a vertex and its neighbours/],
    ['1\t2\n2\t1,3\n', /line 2: .* a vertex and its neighbours/],
    ['1 -> 2\n1 -> 3\n', /a sign between its names/],
    ['(1, 2)\n(2, 3)\n(3, 1)\n', /line 1: .* is in brackets/],
    ['from,to\n1,2\n,3\n', /line 3, column "from": the source is missing/],
    ['from,to\na,b\nSmith, J,b\n', /line 3: the row has 3 cells and the header 2/],
    ['from,to\na,b\n"a,b\n', /line 3: a quote is not closed/],
    ['w,x,y,z\n1,2,3,4\n', /has the columns w, x, y, z; say which hold the source, target with --columns/],
    [Buffer.from('from,to\na,caf\xe9\n', 'latin1'), /line 2, column "to": the target is not UTF-8/],
    ['%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 1\n', /"general"/],
    ['source,target\n', /has no rows/],
  ])('refuses case %#', async (text, message) => {
    await expect(graph(text)).rejects.toThrow(message);
  });
});

describe('adjacency lists', () => {
  test.each([
    '1 2 3\n4\n3 1\n',
    '1,2,3\n4,,\n3,1,\n',
    '1: 2, 3\n4:\n3: 1\n',
    '1\t2,3\n4\t\n3\t1\n',
    'vertex neighbours\n1 2 3\n4\n3 1\n',
    '1 2\n1 3\n4\n3 1\n',
  ])('reads %j, with its lone vertex', async (text) => {
    expect(await graph(text, ADJACENCY)).toEqual({ edges: '1>2 1>3 3>1', vertices: new Set('1234'), warnings: '' });
  });

  test('reads names', async () => {
    expect((await graph('a: b, c\nc: a\n', ADJACENCY)).edges).toBe('a>b a>c c>a');
    expect((await graph('a x\tb\tc\nc\ta x\n', ADJACENCY)).edges).toBe('a x>b a x>c c>a x');
  });

  test.each([
    ['0,1,1,0\n1,0,0,1\n0,0,0,1\n1,1,0,0\n', /line 1: .* an adjacency matrix/],
    ['1: 2 3 -1\n2: 3 -1\n3: -1\n', /line 1: .* ends in -1/],
  ])('refuses %j', async (text, message) => {
    await expect(graph(text, ADJACENCY)).rejects.toThrow(message);
  });

  test.each(['1 2 0.5\n2 1 0.25\n', '1 2 0.5 99\n', '1 2 7\n1 3 7\n', 'from,to,weight\na,b,1\nb,a,2\n'])(
    'refuses the weighted edges %j',
    async (text) => {
      await expect(graph(text, ADJACENCY)).rejects.toThrow(/looks like an edge and its weight/);
    },
  );
});

describe('ratings', () => {
  const ROWS = '1,7,4.5 2,7,3 2,8,-1';

  test.each([
    ['1::7::4.5::978300760\n2::7::3::978300761\n2::8::-1\n'],
    ['1\t7\t4.5\t88\n2\t7\t3\t88\n2\t8\t-1\t88\n'],
    ['1 7 4,5\n2 7 3\n2 8 -1\n'],
    ['\ufeffuserId,movieId,rating,timestamp\r\n1,7,4.5,9\r\n\r\n2,7,3.0,\r\n2,8,-1e0,9\r\n'],
    ['Rating;Item;User\n4,5;7;1\n3;7;2\n-1;8;2\n'],
    ['user,item,rating\n1,7,"4,5"\n2,7,3\n2,8,−1\n'],
    [[gzipSync('1,7,4.5\n'), 'item,user,score\n7,2,3\n8,2,-1\n']],
    ['n,who,what,mark,note\n1,1,7,4.5,"a, b"\n2,2,7,3,\n3,2,8,-1,c\n', { columns: ['Who', 'what'], label: 'MARK' }],
    ['7 1 0 4.5\n7 2 0 3\n8 2 0 -1\n', { columns: ['2', '1', '4'] }],
  ])('reads case %#', async (contents, options = {}) => {
    expect(await ratings(contents, options)).toEqual({ rows: ROWS, dropped: 0, warnings: '' });
  });

  test('says what it makes of a title and unusual names', async () => {
    const { rows, warnings } = await ratings('Our survey\nwho,what,mark\nann,tea,1\nbob,tea,2\n');
    expect(rows).toBe('ann,tea,1 bob,tea,2');
    expect(warnings).toMatch(/skipped "Our survey"[^]*"who" as the user, "what" as the item, "mark" as the rating/);
  });

  test('drops incomplete rows only when asked', async () => {
    const text = 'user,item,rating\n1,7,4.5\n9,9,NA\n2,7,3\n,9,1\n2,8,-1\n';
    await expect(ratings(text)).rejects.toThrow(/line \d, column "(rating|user)"/);
    expect(await ratings(text, { dropMissing: true })).toMatchObject({ rows: ROWS, dropped: 2 });
  });

  test.each([
    ['1,7,x\n2,7,3\n2,8,1\n', /line 1, column 3: "x" is not a number/],
    ['ann,tea,good\nbob,tea,3\nann,jam,1\n', /line 1, column 3: "good" is not a number/],
    ['1 7 4 99\n2 7  99\n2 8 1 99\n', /line 2: the row has 3 cells, and the others 4/],
    ['user,item,rating\n1,7,4,5\n2,7,3\n', /line 2: the row has 4 cells/],
    ['1,7,4,5\n2,7,3,0\n', /a time or in the rating's decimals/],
    ['1;7;1,250\n2;7;3\n', /--decimal/],
    ['1,7,978300760\n', /a time where the rating should be/],
    ['user,tea,jam,ham\nann,1,2,3\n', /say which hold the item, rating/],
    ['user,item,timestamp\n1,7,9\n', /say which hold the rating/],
    ['1 7\n2 7\n', /is not a user, an item and a rating/],
  ])('refuses %j', async (text, message) => {
    await expect(ratings(text)).rejects.toThrow(message);
  });
});
