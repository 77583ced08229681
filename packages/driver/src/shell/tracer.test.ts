import { expect, test } from 'vitest';
import { toTrace } from '#trace/replay.js';
import { Tracer } from './tracer.js';

/** Plays events at their times, which count from the opening of the first attempt. Evaluator 2 is a spare. */
function traceOf(...script) {
  const notes = [];
  let now = 5000;
  const writer = { startMs: 0, note: (note) => notes.push({ ...note, driver: 0 }), batch() {}, close() {} };
  const tracer = new Tracer(
    writer,
    () => now,
    () => {},
  );
  for (const id of [0, 1, 2]) tracer.onMessage(id, { type: 'hello', host: 'a' });
  for (const [at, event] of [[0, attempt], ...script]) {
    now = 5000 + at;
    if (event.type === 'spans') tracer.onMessage(1, event);
    else tracer.onEvent(event);
  }
  tracer.close();
  return toTrace({ notes, batches: [] });
}

const recoveriesOf = (...script) => traceOf(...script).recoveries;

const attempt = { type: 'attempt', placement: [0, 1].map((evaluator) => ({ evaluator, tasks: [evaluator] })) };
const round = (durationMs) => ({ type: 'round', durationMs });
const loss = (evaluator, number = 0) => ({
  type: 'failure',
  kind: 'evaluator',
  evaluator,
  attempt: number,
  message: '',
});

test('a recovery lasts from the last round before it, told late, to the start of the first new one', () => {
  const script = [
    [100, round(10)],
    [900, loss(1)],
    [901, round(10)],
    [950, attempt],
    [1200, round(10)],
  ];
  expect(recoveriesOf(...script, [1300, round(10)])).toEqual([{ attempt: 0, from: 110, to: 1190 }]);
});

test('before any round, a recovery starts at the last word of the evaluator that was lost', () => {
  const script = [
    [40, { type: 'spans', sentMs: 5040 }],
    [10_000, loss(1)],
    [10_050, attempt],
    [10_200, round(10)],
  ];
  expect(recoveriesOf(...script)).toEqual([{ attempt: 0, from: 40, to: 10_190 }]);
});

test('only the start of a long message is kept', () => {
  const { failures } = traceOf([1, { ...loss(1), message: 'x'.repeat(100_000) }]);
  expect(failures[0].message).toBe(`${'x'.repeat(400)}…`);
});

test('attempts that fail before a new round are one recovery', () => {
  const script = [
    [100, round(10)],
    [110, loss(1)],
    [150, attempt],
    [200, loss(1, 1)],
    [700, attempt],
    [800, round(10)],
  ];
  expect(recoveriesOf(...script)).toEqual([{ attempt: 0, from: 100, to: 790 }]);
});

test('neither the loss of a spare nor a failure that ends the run is a recovery', () => {
  expect(recoveriesOf([100, loss(2)], [200, attempt], [300, round(10)], [400, loss(1)])).toEqual([]);
});

test('a spare that is lost during a recovery does not prolong it', () => {
  const script = [
    [110, loss(1)],
    [150, attempt],
    [160, loss(2, 1)],
    [200, round(10)],
    [900, round(10)],
  ];
  expect(recoveriesOf(...script)).toEqual([{ attempt: 0, from: 110, to: 190 }]);
});
