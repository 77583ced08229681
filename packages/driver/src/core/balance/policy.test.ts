import { expect, test } from 'vitest';
import { createRandom } from '#engine/random.js';
import { Policy } from './policy.js';

/** Plays a job whose laps are single rounds, and makes every move that the policy advises. */
function play({ partitions, evaluators, rounds, msOf, loadMs = 0, restMs = 0, concurrency = 1, refuse = false }) {
  const owners = Array.from({ length: partitions }, (_, i) => Math.floor((i * evaluators) / partitions));
  const heldBy = (id: number) => [...owners.keys()].filter((partition) => owners[partition] === id);
  const ids = [...Array(evaluators).keys()];
  const policy = new Policy(concurrency);
  policy.place(new Map(ids.map((id) => [id, heldBy(id)])));
  const roundMs = [];
  const moves = [];
  for (let round = 1; round <= rounds; round++) {
    const mapMs = owners.map((owner, partition) => msOf(partition, owner, round));
    const busy = ids.map((id) => heldBy(id).reduce((ms, partition) => ms + mapMs[partition], 0) / concurrency);
    roundMs.push(Math.max(...busy) + restMs);
    policy.add({ rounds: 1, roundMs: roundMs.at(-1), mapMs, loadMs: mapMs.map(() => loadMs) });
    const advised = policy.advise()?.moves;
    if (!advised) continue;
    moves.push(...advised.map((move) => ({ ...move, round })));
    if (refuse) policy.refused(advised);
    else {
      policy.moved(advised);
      for (const { partition, to } of advised) owners[partition] = to;
    }
  }
  return { roundMs, moves, counts: ids.map((id) => heldBy(id).length) };
}

const UNEVEN = { partitions: 8, evaluators: 2, rounds: 40, msOf: (partition: number) => (partition < 4 ? 400 : 10) };

test('heavy partitions are spread after two rounds, with no move that gains next to nothing', () => {
  const { roundMs, moves } = play(UNEVEN);
  expect(roundMs.slice(0, 4)).toEqual([1600, 1600, 840, 840]);
  expect(moves).toHaveLength(2);
});

test('partitions are swapped when no single move helps', () => {
  const { roundMs } = play({ ...UNEVEN, partitions: 4, msOf: (partition) => (partition < 2 ? 1000 : 600) });
  expect([roundMs[0], roundMs.at(-1)]).toEqual([2000, 1600]);
});

test.each([1, 20])('an evaluator that is ten times slower from round %i is relieved within ten rounds', (from) => {
  for (let seed = 0; seed < 20; seed++) {
    const random = createRandom(seed, 0, 0);
    const msOf = (_, owner, round) => (10 + random()) * (owner === 2 && round >= from ? 10 : 1);
    const { roundMs, counts } = play({ partitions: 32, evaluators: 4, rounds: 60, msOf });
    expect(Math.max(...roundMs.slice(from + 8))).toBeLessThan((1.3 * 32 * 10.5) / 3.1);
    expect(counts[2]).toBeLessThanOrEqual(1);
  }
});

test("partitions that turn heavy together are shared out, and not taken for their evaluator's slowness", () => {
  const msOf = (partition, _, round) => (partition < 4 && round > 10 ? 400 : 10);
  expect(play({ ...UNEVEN, msOf }).roundMs.slice(19)).toEqual(Array(21).fill(840));
});

test('a slow evaluator is relieved in a job whose every other round maps next to nothing', () => {
  const msOf = (_, owner, round) => (round % 2 ? 0.1 : 50) * (owner === 0 ? 10 : 1);
  expect(play({ partitions: 16, evaluators: 2, rounds: 50, restMs: 100, msOf }).counts[0]).toBeLessThanOrEqual(2);
});

test('an evaluator that has recovered is given other partitions', () => {
  const msOf = (_, owner, round) => (owner === 2 && round < 20 ? 200 : 20);
  const { roundMs } = play({ partitions: 32, evaluators: 4, rounds: 60, msOf });
  expect(roundMs[15]).toBe(220);
  expect(roundMs.at(-1)).toBeLessThan(1.15 * 160);
});

test('an evaluator with one partition gives it up when it turns slow, but keeps one that always was heavy', () => {
  const shape = { partitions: 4, evaluators: 4, rounds: 30 };
  const turned = play({ ...shape, msOf: (_, owner, round) => (owner === 0 && round > 10 ? 1000 : 100) });
  expect(turned.roundMs.slice(19)).toEqual(Array(11).fill(200));
  expect(play({ ...shape, msOf: (partition) => (partition === 0 ? 1000 : 100) }).moves).toEqual([]);
});

test('a hopeless evaluator gives up all that it has', () => {
  const { counts } = play({ ...UNEVEN, evaluators: 4, msOf: (_, owner) => (owner === 0 ? 1000 : 20) });
  expect(counts.toSorted((a, b) => a - b)).toEqual([0, 2, 3, 3]);
});

const NOISES = {
  'each map varies by half': (random) => () => 50 + 100 * random(),
  'one map in twenty takes ten times as long': (random) => () => (random() < 0.05 ? 1000 : 100),
  'an evaluator varies twofold from round to round': (_, seed) => (_, owner, round) =>
    100 + 100 * createRandom(seed, owner, round)(),
  'evaluators take turns to be three times slower': () => (_, owner, round) =>
    (round >> 2) % 4 === owner && round > 3 ? 300 : 100,
};

test.each(Object.keys(NOISES))('an even job moves nothing when %s', (noise) => {
  for (let seed = 0; seed < 6; seed++) {
    const shape = { partitions: [32, 8, 4][seed % 3], evaluators: seed % 2 ? 4 : 2, rounds: 200 };
    expect(play({ ...shape, msOf: NOISES[noise](createRandom(seed, 0, 0), seed) }).moves).toEqual([]);
  }
});

test('a partition never returns to an evaluator, however the slowness goes round', () => {
  const msOf = (_, owner, round) => (Math.floor(round / 15) % 3 === owner ? 1000 : 100);
  const { moves } = play({ partitions: 24, evaluators: 3, rounds: 300, msOf });
  expect(new Set(moves.map(({ round }) => round)).size).toBeGreaterThan(2);
  for (const [i, { partition, to }] of moves.entries()) {
    expect(moves.slice(0, i)).not.toContainEqual(expect.objectContaining({ partition, from: to }));
  }
});

test('a move waits until doing without it has cost as much as its reloads', () => {
  // Each round loses 760 ms, and two partitions load in 20 s.
  expect(play({ ...UNEVEN, loadMs: 10_000 }).moves[0].round).toBe(27);
});

test('nothing moves when the maps are little of a round, or already wait side by side', () => {
  expect(play({ ...UNEVEN, restMs: 10_000 }).moves).toEqual([]);
  expect(play({ ...UNEVEN, concurrency: 4 }).moves).toEqual([]);
});

test('a move that was refused is not advised again', () => {
  const { moves } = play({ ...UNEVEN, refuse: true });
  expect(moves.map(({ partition }) => partition)).toEqual([0, 1, 2, 3]);
});
