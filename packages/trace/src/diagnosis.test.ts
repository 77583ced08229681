import { expect, test } from 'vitest';
import { traceOf } from '../../../test/traces.js';
import { diagnose } from './diagnosis.js';
import { findOutliers, groupOutliers } from './outliers.js';

/** A run in which every duration is off by up to `noise` either way. `map` gives a partition's time in a round. */
function sentenceOn({ map = (_partition, _round) => 10, notes = [], hosts = ['a'], ...shape }) {
  const { partitions = 8, evaluators = 4, cores = 4, rounds = 40, noise = 0, staggerMs = 0 } = shape;
  const { loadMs = 1, wireMs = 0.1, reduceMs = 0.01, updateMs = 0.1, checkpointMs = 0 } = shape;
  let state = shape.seed ?? 1;
  const rows = Array.from({ length: evaluators + 1 }, (_, i) => ({
    host: hosts[Math.floor((Math.max(0, i - 1) * hosts.length) / evaluators)],
    cores,
    tasks: i === 0 ? ['update'] : [],
    lines: [],
  }));
  const [update, ...mappers] = rows;
  for (let p = 0; p < partitions; p++) mappers[Math.floor((p * evaluators) / partitions)].tasks.push(p);
  const work = (row, phase, start, ms, round, partition?) => {
    state = (state * 48_271) % 2_147_483_647;
    const end = start + ms * (1 + noise * (state / 2 ** 30 - 1));
    row.lines.push([phase, start, end, round, partition]);
    return end;
  };
  const each = (from, step) => Math.max(...mappers.map((row, i) => row.tasks.reduce(step(row), from + i * staggerMs)));
  let now = each(0, (row) => (at, p) => work(row, 'load', at, loadMs, 0, p));
  for (let round = 1; round <= rounds; round++) {
    now = each(now + wireMs, (row) => (at, p) => {
      return work(row, 'reduce', work(row, 'map', at, map(p, round), round, p), reduceMs, round, p);
    });
    now = work(update, 'checkpoint', work(update, 'update', now + wireMs, updateMs, round), checkpointMs, round);
    now += shape.pause?.[round] ?? 0;
  }
  return diagnose(traceOf(now, rows, notes));
}

const recovery = { type: 'recovery', attempt: 0, from: 205, to: 3205 };

test.each([
  ['slow-partition', { map: (p) => (p === 5 ? 31 : 10) }, /: partition 5 takes 3.1× the median map time\.$/],
  ['slow-partition', { map: (p) => [40, 10, 10, 35][p] ?? 10 }, /partition 0 takes 4.0×.*1 more is nearly as slow/],
  ['slow-partition', { partitions: 2, evaluators: 2, hosts: ['a', 'b'], map: (p) => 10 + 20 * p }, /partition 1/],
  ['slow-host', { hosts: ['a', 'b'], map: (p) => (p >= 4 ? 25 : 10) }, /on host b they take 2.5× as long/],
  [
    'slow-partition',
    { map: (p, round) => (p === 5 && round === 3 ? 9000 : 10) },
    /: partition 5 stalled for 9 s in round 3\.$/,
  ],
  [
    'slow-partition',
    { rounds: 100, map: (p, round) => (p === 2 && round % 16 === 0 ? 3000 : 10) },
    /: partition 2 stalls for up to 3 s in 6 rounds, which costs 17.5 s\.$/,
  ],
  ['jitter', { map: (p, round) => (p === round ? 3000 : 10) }, /no one partition is the cause/],
  ['update', { updateMs: 60 }, /update function takes 75% of the run/],
  ['communication', { wireMs: 30 }, /^Communication takes 75%/],
  ['communication', { partitions: 32, evaluators: 32, cores: 32, staggerMs: 0.2, map: () => 1 }, /^Communication/],
  ['reduce', { partitions: 128, evaluators: 16, cores: 16, reduceMs: 30 }, /^Combining .* 75%/],
  ['load', { loadMs: 1500 }, /^Loading the data takes 79% of the run, 3 s in all/],
  ['checkpoint', { checkpointMs: 60 }, /^Checkpoints take 75%/],
  ['recovery', { pause: { 10: 3000 }, notes: [recovery] }, /^One recovery takes 79% of the run, 3 s/],
  ['few-partitions', { partitions: 2, evaluators: 2, cores: 16 }, /only 2 partitions for 16 cores/],
  ['uneven-partitions', { partitions: 5 }, /5 partitions do not spread evenly over 4 evaluators/],
  ['shared-cores', { evaluators: 8, cores: 2 }, /8 mapper evaluators share 2 cores on a/],
  ['jitter', { map: (p, round) => (p === round % 8 ? 60 : 10) }, /no one partition is the cause/],
  ['map', {}, /none stands out/],
  ['none', { rounds: 2 }, /too short/],
])('%s: %j', (limit, shape, sentence) => {
  expect(sentenceOn(shape)).toEqual({ limit, sentence: expect.stringMatching(sentence) });
});

test('a stalling partition has its rounds counted although its quick maps share a span with others', () => {
  let now = 0;
  const map = (ms, round, first, count) => ['map', now, (now += ms), round, first, count];
  const lines = Array.from({ length: 100 }, (_, i) => i + 1).flatMap((round) =>
    round % 16 === 0 ? [map(0.1, round, 0, 2), map(800, round, 2, 1), map(0.05, round, 3, 1)] : [map(0.2, round, 0, 4)],
  );
  const rows = [
    { tasks: ['update'], lines: [] },
    { tasks: [0, 1, 2, 3], lines },
  ];
  expect(diagnose(traceOf(now, rows)).sentence).toMatch(/: partition 2 stalls for up to 800 ms in 6 rounds/);
});

test('noise, a slow first round and a single pause blame no partition and no host', () => {
  const map = (p, round) => (round === 1 && p % 2 === 0 ? 60 : round === 17 && p === 3 ? 200 : 10);
  for (let seed = 1; seed <= 50; seed++) {
    expect(sentenceOn({ seed: seed * 7919, noise: 0.4, hosts: ['a', 'b'], cores: 2, map }).limit).toBe('map');
  }
});

test('a partition that is slow but costs next to nothing is not named', () => {
  expect(sentenceOn({ updateMs: 50, map: (p) => (p === 5 ? 3 : 0.1) }).limit).toBe('update');
  expect(sentenceOn({ partitions: 256, map: (p) => (p === 5 ? 3 : 1) }).limit).toBe('map');
});

test('a long map that is still under way is named, and not taken for waiting', () => {
  const mapper = { tasks: [0], through: 200, lines: [['map', 200, 200, 1, 0, 0]] };
  const { sentence } = diagnose(traceOf(60_200, [{ tasks: ['update'], lines: [] }, mapper]));
  expect(sentence).toBe(
    'The run waits for evaluator 1 on a, busy or frozen for 1 min 0 s; its last word was of map, partition 0.',
  );
});

test('the wait for an evaluator that was lost is never taken for communication', () => {
  const limitOf = (mapMs, ...notes) => {
    const end = mapMs + 10_000;
    const update = { tasks: ['update'], lines: [['checkpoint', end, end + 1, 1]] };
    const mapper = { tasks: [0], through: mapMs, lines: [['map', 0, mapMs, 1, 0]] };
    return diagnose(
      traceOf(end + 1, [update, mapper], [{ type: 'failure', at: end, evaluator: 1, lost: true }, ...notes]),
    );
  };
  expect(limitOf(200).sentence).toBe(
    'The run waited for evaluator 1 on a, busy or frozen for 10 s; it runs partition 0.',
  );
  expect(limitOf(200, { type: 'recovery', attempt: 0, from: 200, to: 10_200 }).limit).toBe('recovery');
  const pause = { type: 'failure', at: 16_000, evaluator: 1, lost: true };
  const rows = [
    {
      tasks: ['update'],
      lines: [
        ['update', 0, 5000, 1],
        ['update', 16_000, 16_001, 2],
      ],
    },
    { tasks: [0], through: 9000, lines: [['map', 5000, 9000, 2, 0]] },
  ];
  expect(diagnose(traceOf(16_001, rows, [pause])).limit).toBe('update');
});

test('a partition that hangs is named and heads the outliers, also once a timeout has ended it', () => {
  const maps = (partition) => [1, 2, 3].map((round) => ['map', 10 * round, 10 * round + 5, round, partition]);
  const rows = [
    { tasks: ['update'], lines: [] },
    ...[0, 1, 2].map((partition) => ({ tasks: [partition], lines: maps(partition) })),
    { tasks: [3], lines: [...maps(3).slice(0, 2), ['map', 30, 4030, 3, 3, 0]] },
  ];
  const trace = traceOf(4030, rows);
  expect(diagnose(trace).sentence).toMatch(/^Maps take .*: partition 3 has spent 4 s in round 3 without finishing\.$/);
  expect(groupOutliers(findOutliers(trace))).toMatchObject([{ worst: { span: { subject: 3 } }, excessMs: 3995 }]);

  const failure = (attempt) => ({ type: 'failure', at: 4030, attempt, evaluator: 4, lost: true });
  const notes = [failure(0), failure(1), { type: 'recovery', attempt: 0, from: 25, to: 9000 }];
  expect(diagnose(traceOf(4030, rows, notes)).sentence).toMatch(/^Recoveries take .*; partition 3 has spent 4 s/);
});
