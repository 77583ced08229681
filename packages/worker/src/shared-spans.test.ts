import { expect, test } from 'vitest';
import { PHASE_NAMES, Phase, SPAN_BYTES, blankSpan, readSpan, viewOf } from '#engine/spans.js';
import { SharedSpans } from './shared-spans.js';
import { SpanRecorder } from './span-recorder.js';

test('maps under way at once share their time, and their spans lie end to end', () => {
  let now = 1000;
  const batches = [];
  const ports = { now: () => now, after: () => () => {}, tell: ({ spans }) => batches.push(spans) };
  const recorder = new SpanRecorder(ports, { intervalMs: 500, batchSpans: 64, grainMs: 0.1 });
  const shared = new SharedSpans(recorder, 1, ports.now);
  const finish = (partition: number, waitMs: number) => {
    now += waitMs;
    shared.turn(partition, Phase.reduce);
    now += 2;
    shared.turn(partition, undefined);
  };
  for (const partition of [0, 1, 2]) shared.start(partition);
  finish(1, 90);
  finish(2, 0);
  finish(0, 100);
  recorder.flush();

  const bytes = Buffer.concat(batches);
  const spans = Array.from({ length: bytes.length / SPAN_BYTES }, (_, i) => readSpan(viewOf(bytes), i, blankSpan()));
  const ended = spans.filter(({ count }) => count > 0);
  expect(ended.map((it) => `${PHASE_NAMES[it.phase]} ${it.subject}: ${it.start} +${it.duration}`)).toEqual([
    'map 1: 1000 +30',
    'reduce 1: 1030 +2',
    'map 2: 1032 +30',
    'reduce 2: 1062 +2',
    'map 0: 1064 +130',
    'reduce 0: 1194 +2',
  ]);
});
