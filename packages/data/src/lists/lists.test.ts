import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { parquet } from '../../../../test/table-files.js';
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
  const weights = parts[0].weights && parts.flatMap((part) => [...part.weights]);
  return {
    edges: edges.join(' '),
    weights,
    vertices: new Set(parts.flatMap((p) => NameIndex.unpack(p.vertices))),
    warnings,
  };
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
    ['semicolons', '1;2\n1;3\n3;1\n'],
    ['comments', '# a graph\n% of three\n1 2 # first\n\n# more\n1 3\n3 1\n'],
    ['a BOM, CRLF and blank rows', '\ufeff1,2\r\n,\r\n1,3\r\n\r\n3,1\r\n'],
    ['a header', 'FromNodeId\tToNodeId\n1\t2\n1\t3\n3\t1\n'],
    ['a header in another order', ',Target,Source\n0,2,1\n1,3,1\n2,1,3\n'],
    ['a repeated header', 'from,to\n1,2\nfrom,to\n1,3\n3,1\n'],
    ['NetworkX data', "1 2 {}\n1 3 {'b': 2, 'a': 1}\n3 1 {}\n"],
    ['Matrix Market', '%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n1 3\n3 1\n'],
    ['a quote in a comment', '# a "graph\n1 2 # 5 "nails\n1 3\n3 1\n'],
    ['a quoted line end', 'from,to,note\n1,2,"a b\nc d\ne f"\n1,3,\n3,1,"g h\ni j\nk l"\n'],
    ['joined files', '\ufefffrom,to\n1,2\n\ufeff"From","TO"\r\n1,3\n\ufeff3,1\n'],
    ['names in a comment', '# to from\n2 1\n3 1\n1 3\n'],
    ['JSON Lines', '{"to":2,"from":1}\n{"from":"1","to":3}\n{"from":3,"to":1}\n'],
    ['a JSON array', '[\n {\n  "to": 2,\n  "from": 1\n },{"from":1,"to":3},\n{"from":3,"to":1}]'],
    ['Parquet', parquet({ dst: [2n, 3n, 1n], src: ['1', '1', '3'] })],
    ['gzip', gzipSync('1 2\n1 3\n3 1\n')],
    ['files of several forms', ['src,dst\n1,2\n', '# none\n', gzipSync('1 3\n3 1\n')]],
  ])('%s', async (_, contents) => {
    expect(await graph(contents)).toMatchObject({ edges: '1>2 1>3 3>1', warnings: '' });
  });

  test.each([
    ['2 1\n1 2\n', { headerLine: 1, columns: ['1', '2'] }, '1>2'],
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

  test.each(['from,to\na,b\n"from","to"\nb,a\n', 'Links\n1 2\nLinks\n2 1\n'])(
    'what stands above the data is skipped again in %j',
    async (text) => {
      expect((await graph(text)).edges).toMatch(/^(a>b b>a|1>2 2>1)$/);
    },
  );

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
    ['1 2\n2 3\nfrom to\n3 1\n', /line 3: "from to" names the columns below rows of data/],
    ['3 3 2\n1 2\n2 3\n', /numbers of vertices and edges/],
    ['1 -> 2\n1 -> 3\n', /a sign between its names/],
    ['(1, 2)\n(2, 3)\n(3, 1)\n', /line 1: .* is in brackets/],
    ['from,to\n1,2\n,3\n', /line 3, column "from": the source is missing/],
    ['from,to\na,b\nSmith, J,b\n', /line 3: the row has 3 cells and the header 2/],
    ['from,to\na,b\n"a,b\n', /line 3: this row never ends; look for a quote/],
    ['w,x,y,z\n1,2,3,4\n', /has the columns w, x, y, z; say which hold the source, target with --columns/],
    [Buffer.from('from,to\na,caf\xe9\n', 'latin1'), /line 2, column "to": the text is not UTF-8/],
    ['source,target\n', /has no rows/],
  ])('refuses case %#', async (text, message) => {
    await expect(graph(text)).rejects.toThrow(message);
  });
});

describe('what a graph says of itself', () => {
  const matrix = (kind, body) => `%%MatrixMarket matrix coordinate ${kind}\n% made by hand\n${body}`;

  test.each([
    ['1;2;0,5\n1;3;1,5\n3;1;0\n', '3'],
    ['1 2 0,5\n1 3 1,5\n3 1 0\n', '3'],
    [',Edge Weight,Target,Source\n0,0.5,2,1\n1,1.5,3,1\n2,0,1,3\n', '"Edge Weight"'],
    ['# from to count\n1 2 .5\n1 3 1.5\n3 1 0\n', 'count'],
    ["1 2 {'a': 'b, c', 'weight': 0.5}\n1 3 {'weight': np.float64(1.5)}\n3 1 {'weight': 0}\n", 'weight'],
    [matrix('real general', '3 3 3\n1 2 5e-1\n1 3 1.5\n3 1 0\n'), '3'],
    [parquet({ w: [0.5, 1.5, 0], source: [1, 1, 3], target: [2, 3, 1] }), 'w'],
  ])('the weights of case %# are named, and read when asked for', async (content, flag) => {
    const edges = '1>2 1>3 3>1';
    expect(await graph(content)).toMatchObject({
      edges,
      weights: undefined,
      warnings: expect.stringContaining(`--weight ${flag} `),
    });
    expect(await graph(content, { weight: flag.replaceAll('"', '') })).toMatchObject({
      edges,
      weights: [0.5, 1.5, 0],
      warnings: '',
    });
  });

  test.each([
    '# Undirected graph\n1 2\n2 2\n',
    '% sym unweighted\n1 2\n2 2\n',
    'Source,Target,Type\n1,2,Undirected\n2,2,Undirected\n',
  ])('%j is undirected', async (text) => {
    expect(await graph(text)).toMatchObject({ edges: '1>2 2>2', warnings: expect.stringContaining('--undirected') });
    expect(await graph(text, { undirected: true })).toMatchObject({ edges: '1>2 2>1 2>2', warnings: '' });
  });

  test.each([
    ['pattern symmetric', '', {}],
    ['Integer Symmetric', ' 7', { weight: '3', undirected: true }],
    ['real skew-symmetric', ' -1', {}],
    ['complex hermitian', ' 1 2', {}],
  ])('a %s matrix is mirrored once, and has all its vertices', async (kind, value, options) => {
    const found = await graph(matrix(kind, `4 4 2\n02 1${value}\n2 2${value}\n`), options);
    expect(found).toMatchObject({
      edges: '2>1 1>2 2>2',
      vertices: new Set('1234'),
      weights: options.weight && [7, 7, 7],
    });
  });

  test('the size line of a matrix is no rating', async () => {
    expect((await ratings(matrix('real symmetric', '3 3 2\n2 1 4\n3 3 5\n'))).rows).toBe('2,1,4 1,2,4 3,3,5');
  });

  test.each([
    [matrix('pattern general', '3 3 2\n1 2\n'), {}, /has 1 entries, but its size line says 2/],
    [matrix('pattern general', '3 3 1\n1 4\n'), {}, /line 4, column 2: "4" is not from 1 to 3/],
    [matrix('pattern general', '3 3 1\n0 1\n'), {}, /"0" is not from 1 to 3/],
    [matrix('pattern general', '3000000000 3 1\n1 1\n'), {}, /over the limit/],
    [matrix('pattern general', '3 3 1\n1 2\n'), { weight: '3' }, /a pattern, with no values; leave out --weight/],
    ['%%MatrixMarket matrix array real general\n1 2\n1\n2\n', {}, /only a Matrix Market "matrix coordinate"/],
    ['from,to,w\n1,2,1\n2,1,-2\n', { weight: 'w' }, /line 3, column "w": a weight cannot be negative/],
    ['from,to,w\n1,2,1\n2,1,\n', { weight: 'w' }, /line 3, column "w": the weight is missing/],
    ['from,to\n1,2\nTo,From\n2,1\n', {}, /line 3: .* another order than the header/],
    ['{"from":1,"to":[2,3]}', {}, /line 1, column "to": the target is not a single value/],
    [parquet({ from: [1e18, 0.5], to: [2, 3] }), {}, /row 1, column "from": .* has lost digits/],
  ])('refuses case %#', async (content, options, message) => {
    await expect(graph(content, options)).rejects.toThrow(message);
  });

  test.each(['3\n1 2\n2 1\n', '3 5\n1 2 1\n1 3 1\n2 1 1\n2 3 1\n3 1 1\n'])(
    'the size line of %j is skipped as advised',
    async (text) => {
      await expect(graph(text)).rejects.toThrow(/--header-line 1/);
      expect((await graph(text, { headerLine: 1 })).edges).toMatch(/^1>2 /);
    },
  );

  test('a header of numbers is no edge and no rating', async () => {
    expect((await graph('0,1\na,b\nb,a\n')).edges).toBe('a>b b>a');
    expect((await ratings(',0,1,2\n0,5,6,3\n1,5,7,4\n')).rows).toBe('5,6,3 5,7,4');
    await expect(ratings('0,1,2\n5,6,3\n')).rejects.toThrow(/could be names or data; set --header-line 1/);
    await expect(graph('0,1\n5,6\n6,7\n')).rejects.toThrow(/could be names or data/);
    expect((await graph('0,1\n1,2\n')).edges).toBe('0>1 1>2');
    expect((await ratings('0,1,2\n0,6,3\n')).warnings).toMatch(/"0,1,2" is read as data; set --header-line 1/);
    await expect(ratings('0,1,2\n5,6,3.0\n5,7,4.5\n')).rejects.toThrow(/could be names or data/);
    await expect(ratings('2 2 3\n1 1 1\n1 2 2\n2 1 1\n')).rejects.toThrow(/numbers of users, items and ratings/);
  });

  test.each([
    ['from,to\n9007199254740993,9007199254740992\nNA,007\n"a\nb",é\n'],
    ['{"from":9007199254740993,"to":9007199254740992}\n{"from":"NA","to":"007"}\n{"from":"a\\nb","to":"é"}'],
    [
      [
        parquet({ from: [9007199254740993n], to: [9007199254740992n] }),
        parquet({ from: ['NA', 'a\nb'], to: ['007', 'é'] }),
      ],
    ],
  ])('names stay as written in case %#', async (contents) => {
    expect((await graph(contents)).edges).toBe('9007199254740993>9007199254740992 NA>007 a\nb>é');
  });

  test('every format is cut at the same rows', async () => {
    const ids = Array.from({ length: 11 }, (_, i) => i + 1);
    const contents = [
      `from,to\n${ids.map((i) => `${i},1\n`).join('')}`,
      `Links\nfrom,to\n${ids.map((i) => `${i},1\nFROM,TO\n`).join('')}`,
      JSON.stringify(ids.map((from) => ({ from, to: 1 }))),
      parquet({ from: ids, to: ids.map(() => 1) }),
    ];
    for (const content of contents) {
      expect((await read(planGraph, loadGraph, content)).parts.map(({ rows }) => rows)).toEqual([3, 4, 4]);
    }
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
    [parquet({ rating: [4.5, 3, -1], user: [1n, 2n, 2n], item: ['7', '7', '8'] })],
    ['[{"user":1,"item":7,"stars":4.5},{"user":2,"item":7,"stars":"3"},{"user":2,"item":8,"stars":-1}]'],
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
