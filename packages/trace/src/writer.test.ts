import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { batchOf } from '../../../test/traces.js';
import { aggregate } from './busy.js';
import { chromeEvents } from './chrome.js';
import { detailedRounds } from './critical-path.js';
import { decodeTrace } from './decode.js';
import { decodeRecords } from './records.js';
import { summarizeTrace } from './summary.js';
import { TraceWriter } from './writer.js';

const read = (path) => decodeTrace(readFileSync(path));
const failure = { type: 'failure', attempt: 0, message: 'threw', evaluator: 1, lost: false } as const;

/** Rounds of 10 ms, ten to a batch, in which partition 1 takes three times as long as partition 0. */
function write(path, rounds, maxDetailBytes?) {
  const writer = new TraceWriter(path, (problem) => expect.fail(problem), { maxDetailBytes });
  const at = writer.startMs;
  writer.note({ type: 'driver', at, time: 0 });
  [['update'], [0], [1]].forEach((tasks, evaluator) => writer.note({ type: 'row', at, evaluator, host: 'a', tasks }));
  writer.note({ ...failure, at: at + 5 });
  writer.note({ type: 'recovery', attempt: at, from: at + 5, to: at + 6 });
  for (let first = 0; first < rounds; first += 10) {
    const lines = (...spans) =>
      Array.from({ length: 10 }, (_, i) => first + i).flatMap((i) =>
        spans.map(([phase, from, to, subject]) => [phase, at + 10 * i + from, at + 10 * i + to, i + 1, subject]),
      );
    const through = at + 10 * (first + 10);
    writer.batch(batchOf(1, lines(['map', 1, 3, 0]), through));
    writer.batch(batchOf(0, lines(['broadcast', 0, 1], ['update', 8, 10]), through));
    writer.batch(batchOf(2, lines(['map', 1, 7, 1]), through));
  }
  writer.close();
  return path;
}

test('a long run is bounded on disk, and keeps its failures, its recent spans and its exact totals', () => {
  const [whole, folded] = [1e9, 30_000].map((limit) => write(join(scratch(), 'trace.bin'), 10_000, limit));
  expect(statSync(whole).size).toBeGreaterThan(1_000_000);
  // The detail, and 3 rows of at most 512 steps of 28 bytes.
  expect(statSync(folded).size).toBeLessThan(30_000 + 3 * 512 * 28 + 5000);

  const [all, trace] = [read(whole), read(folded)];
  expect(trace.failures).toMatchObject([{ at: 5, message: 'threw', row: { evaluator: 1 } }]);
  expect(trace.recoveries).toEqual([{ attempt: 0, from: 5, to: 6 }]);
  const rounds = detailedRounds(trace);
  expect([rounds[0] > 9000, rounds.length >= 80, rounds.at(-1)]).toEqual([true, true, 10_000]);
  expect(trace.rows[2].spans).toEqual(all.rows[2].spans.slice(-trace.rows[2].spans.length));
  // A round is 3 + 2 + 6 ms of work, of which the longer map and the update, 6 + 2, are on the critical path.
  expect(summarizeTrace(trace)).toMatchObject({
    makespanMs: 100_000,
    areaBoundMs: 110_000 / 3,
    criticalPathBoundMs: 80_000,
    idleness: { mappers: expect.closeTo(0.6, 5), update: expect.closeTo(0.7, 5) },
    sentence: 'Maps take 60% of the run: partition 1 takes 3.0× the median map time.',
  });
  const [exact, coarse] = [all, trace].map((it) => aggregate(it, it.rows, { from: 0, to: 100_000 }, 20));
  exact.forEach((ms, i) => expect(Math.abs(coarse[i] - ms)).toBeLessThanOrEqual(0.005 * ms));

  const { tid } = [...chromeEvents(trace)].at(-1);
  const slices = [...chromeEvents(trace)].filter((event) => event.tid === tid && event.ph === 'X');
  expect(slices.reduce((micros, { dur }) => micros + dur, 0) / 1e6).toBeCloseTo(60, 2);
  expect(slices.filter(({ ts }, i) => i > 0 && ts < slices[i - 1].ts + slices[i - 1].dur)).toEqual([]);
});

test('a round counts once and in whole, though it is folded before all its spans are in', () => {
  const trace = read(write(join(scratch(), 'trace.bin'), 50, 1));
  expect(trace.rows.flatMap(({ spans }) => spans)).toEqual([]);
  expect(summarizeTrace(trace).criticalPathBoundMs).toBe(50 * (6 + 2));
});

test('a trace that is cut anywhere still opens', () => {
  const bytes = readFileSync(write(join(scratch(), 'trace.bin'), 10));
  const counts = Array.from({ length: bytes.length + 1 }, (_, length) => {
    return decodeTrace(bytes.subarray(0, length))?.rows.flatMap(({ spans }) => spans).length;
  });
  expect([...new Set(counts)]).toEqual([undefined, 0, 10, 30, 40]);
});

test.each([1e9, 5000])('a resume cuts a torn tail off, and goes on in new rows (detail of %i bytes)', (limit) => {
  const path = write(join(scratch(), 'trace.bin'), 100, limit);
  appendFileSync(path, Uint8Array.of(200, 0, 0, 0, 2, 1, 2, 3));
  const trace = read(write(path, 100, limit));
  expect(trace.rows.map(({ driver, evaluator, from, to }) => [driver, evaluator, from, to])).toEqual([
    ...[0, 1, 2].map((evaluator) => [0, evaluator, 0, 1000]),
    ...[0, 1, 2].map((evaluator) => [1, evaluator, 1000, 2000]),
  ]);
  expect(trace.failures.map(({ row }) => row.index)).toEqual([1, 4]);
  expect(summarizeTrace(trace)).toMatchObject({ makespanMs: 2000, areaBoundMs: 2200 / 3 });
});

test('an evaluator that closed before its first span does not make the rest of the trace grow', () => {
  const path = join(scratch(), 'trace.bin');
  const writer = new TraceWriter(path, (problem) => expect.fail(problem));
  writer.note({ type: 'driver', at: 0, time: 0 });
  writer.note({ type: 'row', at: 0, evaluator: 0, host: 'a', tasks: [0] });
  writer.note({ type: 'closed', evaluator: 0 });
  writer.close();
  const { archive } = decodeRecords(readFileSync(write(path, 500, 5000)));
  expect(archive.totals.tally.stages.length).toBeLessThan(50);
});

test('spans that make no sense are left out', () => {
  const path = write(join(scratch(), 'trace.bin'), 10);
  const writer = new TraceWriter(path, (problem) => expect.fail(problem), { maxDetailBytes: 100 });
  writer.note({ type: 'row', at: 100, evaluator: 0, host: 'a', tasks: [0] });
  writer.batch({ evaluator: 0, attempt: 0, shiftMs: 0, through: 200, spans: new Uint8Array(24 * 9 + 5).fill(255) });
  writer.close();
  expect(summarizeTrace(read(path))).toMatchObject({ makespanMs: 100 });
});

test('a newer format is refused and left as it is, and the writer only reports it', () => {
  const path = join(scratch(), 'trace.bin');
  const newer = Buffer.from('imru-trace\x02\x00 and more');
  writeFileSync(path, newer);
  expect(() => read(path)).toThrow(/has format 2, but this imru reads format 1; upgrade imru/);
  const problems = [];
  const writer = new TraceWriter(path, (problem) => problems.push(problem));
  writer.batch(batchOf(0, [['map', 0, 1, 1, 0]]));
  expect(problems).toEqual([expect.stringMatching(/format 2/)]);
  expect(readFileSync(path)).toEqual(newer);
});

test('a stored trace of format 1 opens, and one with a spoiled archive is refused', () => {
  // Of `write(path, 20, 1000)`. A change that breaks this needs a new format number.
  const bytes = readFileSync(new URL('format-1.bin', import.meta.url));
  const trace = decodeTrace(bytes);
  expect(trace.rows.map(({ detailFrom, spans }) => [detailFrom, spans.length])).toEqual([
    [200, 0],
    [193, 0],
    [97, 10],
  ]);
  expect(summarizeTrace(trace)).toMatchObject({
    areaBoundMs: 220 / 3,
    criticalPathBoundMs: 160,
    idleness: { mappers: expect.closeTo(0.6, 5) },
  });
  bytes.write('"rowz"', bytes.indexOf('"rows"'));
  expect(() => decodeTrace(bytes)).toThrow(/trace.bin is damaged/);
});
