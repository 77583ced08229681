import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { loadModel, pagerank } from '#ml';

async function rank(data, params = {}) {
  const events = [];
  const { result } = await runInProcess(pagerank, { data, params, onEvent: (event) => events.push(event) });
  const losses = events.flatMap((event) => event.metrics?.loss ?? []);
  return { ...result, losses, log: JSON.stringify(events.filter(({ type }) => type !== 'round')) };
}

const pairs = (text) => text.split(' ').map((edge) => edge.split('>'));
const WEB = Array.from({ length: 300 }, (_, i) => [(i * i) % 41, (i * 7) % 53]);
const SHARED = fileURLToPath(new URL('../../../../../shared/data/graphalytics/', import.meta.url));

test.for([
  { input: 'dir-input', output: 'dir-output', format: 'adjacency', maxRounds: 14 },
  { input: 'example-directed.e', output: 'example-directed-PR', maxRounds: 2 },
])("matches Graphalytics' ranks for $input", async ({ input, output, ...params }, { skip }) => {
  skip(!existsSync(SHARED), 'needs ../shared/data');
  const { ranks, losses } = await rank(undefined, { file: SHARED + input, tol: 0, ...params });
  const lines = readFileSync(SHARED + output, 'utf8').match(/.+/g);
  expect(Object.keys(ranks)).toHaveLength(lines.length);
  expect(losses).toHaveLength(params.maxRounds);
  for (const [name, value] of lines.map((line) => line.split(' '))) {
    expect(Math.abs(ranks[name] / value - 1)).toBeLessThan(1e-4);
  }
});

test("counts repeated edges and self-loops, and spreads a sink's rank", async () => {
  const { rows, edges, ranks } = await rank([pairs('a>b a>a'), [], pairs('a>b a>c')], { damping: 0.5, maxRounds: 1 });
  const base = (0.5 + (0.5 * 2) / 3) / 3;
  expect([rows, edges]).toEqual([4, 4]);
  expect(ranks).toEqual({
    a: expect.closeTo(base + 1 / 24, 14),
    b: expect.closeTo(base + 2 / 24, 14),
    c: expect.closeTo(base + 1 / 24, 14),
  });
});

test('splits a rank by the weights, and takes a vertex whose weights are all 0 for a sink', async () => {
  const rows = [
    ['a', 'b', 3],
    ['a', 'c', 1],
    ['b', 'c', 0],
    ['c', 'a', 0.25],
  ];
  const { edges, ranks } = await rank([rows.slice(0, 1), rows.slice(1)], { weight: '3', damping: 0.5, maxRounds: 1 });
  const base = (0.5 + 0.5 / 3) / 3;
  expect(edges).toBe(4);
  expect(Object.values(ranks)).toEqual([1, 3 / 4, 1 / 4].map((share) => expect.closeTo(base + share / 6, 14)));
});

test('an undirected edge leads both ways, and a self-loop counts once', async () => {
  const undirected = await rank([pairs('a>b b>c c>c')], { undirected: true });
  expect(undirected).toEqual({ ...(await rank([pairs('a>b b>a b>c c>b c>c')])), rows: 3 });
});

test('a lone vertex counts, and any name is a name', async () => {
  const { ranks } = await rank([[['__proto__', 'constructor'], ['constructor', '__proto__'], [7]]], {
    format: 'adjacency',
  });
  expect(Object.getPrototypeOf(ranks)).toBe(Object.prototype);
  expect(Object.entries(ranks)).toEqual([
    ['7', expect.closeTo(3 / 43, 8)],
    ['__proto__', expect.closeTo(20 / 43, 8)],
    ['constructor', expect.closeTo(20 / 43, 8)],
  ]);
});

test.each(['São Paulo.', 'são paulo', 'São\u00a0Paulo', 'Sa\u0303o Paulo'])('points out the twin %j', async (twin) => {
  const { ranks, log } = await rank([[['São Paulo', 'Rio']], [['Rio', twin]]]);
  expect(Object.keys(ranks)).toEqual(['São Paulo', 'Rio', twin]);
  expect(log).toMatch(/São Paulo.* count as two vertices/);
});

test('the partitions change only the rounding', async () => {
  const [whole, split] = [await rank([WEB]), await rank([WEB.slice(200), WEB.slice(0, 7), WEB.slice(7, 200)])];
  for (const [name, value] of Object.entries(whole.ranks)) expect(split.ranks[name]).toBeCloseTo(value, 14);
  expect(whole.log).toBe('[]');
});

test('with tol 0 it runs every round, even at a fixed point', async () => {
  expect((await rank([pairs('a>b b>a')], { tol: 0, maxRounds: 5 })).losses).toEqual([0, 0, 0, 0, 0]);
});

test('warns when it stops early, and goes on from there with init', async () => {
  const early = await rank([WEB], { maxRounds: 3 });
  expect(early.log).toMatch(/stopped at --max-rounds 3 before it converged/);
  const [rest, whole] = [await rank([WEB], { init: { ranks: early.ranks } }), await rank([WEB])];
  expect(rest.losses).toEqual(whole.losses.slice(3).map((loss) => expect.closeTo(loss, 14)));
});

test.each([
  [[[]], {}, /no rows/],
  [[[[1, 2, 3]]], {}, /data\[0\]\[0\] must be \[source, target\]/],
  [[[[1, null]]], {}, /data\[0\]\[0\]\[1\] must be a name/],
  [[[[1, 2, -1]]], { weight: '3' }, /data\[0\]\[0\] must be \[source, target, weight\]/],
  [
    [
      [
        [1, 2, 1e308],
        [1, 3, 1e308],
      ],
    ],
    { weight: '3' },
    /add up to more than 1e308/,
  ],
  [[WEB], { damping: 85 }, /damping.*from 0 to 1/],
  [[WEB], { validate: 'more.txt' }, /validate.*predicts nothing/],
  [[WEB], { init: { ranks: { x: 1 } } }, /none of these vertices/],
  [undefined, {}, /set the parameter `file`/],
])('refuses case %#', async (data, params, message) => {
  await expect(rank(data, params)).rejects.toThrow(message);
});

test('a stored model looks ranks up', () => {
  const model = loadModel(fileURLToPath(new URL('../model/format-1/pagerank.json', import.meta.url)), 'pagerank');
  expect(model.predict(['__proto__', 7, 'toString'])).toEqual([
    expect.closeTo(20 / 43, 8),
    expect.closeTo(3 / 43, 8),
    undefined,
  ]);
});
