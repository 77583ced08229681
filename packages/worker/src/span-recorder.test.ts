import { expect, test } from 'vitest';
import { Phase, SPAN_BYTES, blankSpan, readSpan, viewOf } from '#engine/spans.js';
import { SpanRecorder } from './span-recorder.js';

function recorder() {
  const world = { now: 0, batches: [], timer: undefined };
  const spans = new SpanRecorder(
    {
      now: () => world.now,
      after: (_, callback) => ((world.timer = callback), () => (world.timer = undefined)),
      tell: (message) => world.batches.push(message),
    },
    { intervalMs: 250, batchSpans: 2048, grainMs: 0.25 },
  );
  const told = (batches = world.batches) =>
    batches.flatMap(({ spans: bytes }) =>
      Array.from({ length: bytes.length / SPAN_BYTES }, (_, i) => readSpan(viewOf(bytes), i, blankSpan())),
    );
  const mapAndReduce = (partition, round, mapMs, reduceMs) => {
    spans.begin(Phase.map, partition, round);
    world.now += mapMs;
    spans.begin(Phase.reduce, partition, round);
    world.now += reduceMs;
    spans.end();
  };
  spans.beginAttempt(0);
  mapAndReduce(0, 1, 0, 0);
  spans.flush();
  world.batches = [];
  return { world, spans, told, mapAndReduce };
}

test('short neighbours share spans with their totals, and a slow one stands alone', () => {
  const { spans, told, mapAndReduce } = recorder();
  for (let partition = 0; partition < 8; partition++) mapAndReduce(partition, 2, partition === 4 ? 10 : 1 / 8, 1 / 16);
  spans.flush();
  expect(told().map(({ phase, subject, count, start, duration }) => [phase, subject, count, start, duration])).toEqual([
    [Phase.map, 0, 4, 0, 0.5],
    [Phase.reduce, 0, 4, 0.5, 0.25],
    [Phase.map, 4, 1, 0.75, 10],
    [Phase.reduce, 4, 1, 10.75, 0.0625],
    [Phase.map, 5, 3, 10.8125, 0.375],
    [Phase.reduce, 5, 3, 11.1875, 0.1875],
  ]);
});

test('a full buffer is sent without the timer, and no span is lost', () => {
  const { world, spans, told, mapAndReduce } = recorder();
  for (let round = 2; round < 3002; round++) mapAndReduce(0, round, 1, 1);
  spans.close();
  expect([world.batches.length, world.timer]).toEqual([3, undefined]);
  expect(told().flatMap(({ start, count }) => (count ? start : []))).toEqual([...Array(6000).keys()]);
});

test('a map that follows a long one is announced before it blocks, and a span under way is told as unfinished', () => {
  const { world, spans, told, mapAndReduce } = recorder();
  mapAndReduce(0, 2, 300, 1);
  expect(world.batches).toEqual([]);
  spans.begin(Phase.map, 0, 3);
  expect(told().at(-1)).toMatchObject({ round: 3, start: 301, duration: 0, count: 0 });
  world.now += 250;
  world.timer();
  expect(told(world.batches.slice(1))).toMatchObject([{ round: 3, start: 301, duration: 250, count: 0 }]);
});
