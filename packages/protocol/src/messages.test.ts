import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Transcript } from '../../../test/simulation/transcript.js';
import { decodeMessage, encodeMessage } from './message-codec.js';

const bytes = Buffer.of(1, 2, 3);
const route = { children: [1], sends: [[[0, 1], 2]] };
const start = {
  evaluator: 1,
  attempt: 0,
  routes: { small: route, large: route },
  peers: [[1, 'a']],
  faults: [],
  announceUntilRound: 3,
};
const position = { round: 100, input: bytes, state: bytes };
/** Each has its required fields, and no others. */
const MESSAGES = [
  { type: 'start-update', ...start, from: position },
  { type: 'start-mappers', ...start, partitions: [{ index: 0 }], round: 0 },
  { type: 'hello', address: 'a', host: 'h', pid: 100, platform: 'p' },
  { type: 'loaded', partition: 1 },
  { type: 'ready', attempt: 0, stateful: false },
  { type: 'progress', attempt: 0, records: [{ round: 1, durationMs: 0.5 }] },
  { type: 'done', attempt: 0, round: 1, result: bytes },
  { type: 'position', attempt: 0, position, costMs: 1 },
  { type: 'snapshots', attempt: 0, round: 1, snapshots: [[0, bytes]], costMs: 1 },
  { type: 'failed', attempt: 0, task: 'update', failure: { thrown: { name: 'Error', message: 'm' } } },
  { type: 'link-lost', attempt: 0, peer: 2 },
  {
    type: 'released',
    clean: true,
    holdings: [{ affinity: { loader: 'l', plan: 'p', params: [['a', 'b']] }, partitions: [1], bytes: 8 }],
  },
  { type: 'stopped', attempt: 0 },
  { type: 'spans', attempt: 0, spans: bytes, sentMs: 1.5 },
];

const resend = (message) => decodeMessage(encodeMessage(message));

/** Copies of `value`, each with one field, at any depth, replaced by `wrong`. */
function* spoilings(value, wrong) {
  if (typeof value !== 'object' || Buffer.isBuffer(value)) return;
  for (const [key, field] of Object.entries(value)) {
    for (const spoiled of [wrong, ...spoilings(field, wrong)]) {
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: spoiled });
    }
  }
}

test.each(MESSAGES)('$type arrives whole, and is dropped with any field missing or of the wrong type', (message) => {
  expect(resend(message)).toEqual(message);
  for (const wrong of [undefined, null, NaN, { length: 1 }]) {
    for (const spoiled of spoilings(message, wrong)) expect(resend(spoiled), JSON.stringify(spoiled)).toBeUndefined();
  }
});

test('noise and unknown types are no message, and leave the decoder as it was', () => {
  const named = fc.constantFrom('constructor', '__proto__', 'toString', 'other').map((type) => ({ type }));
  const packed = fc.oneof(fc.jsonValue(), named).map((value) => Buffer.from(encodeMessage(value as never)));
  const property = fc.property(fc.oneof(fc.uint8Array({ maxLength: 64, size: 'max' }), packed), (noise) => {
    expect(decodeMessage(noise)).toBeUndefined();
    expect(resend(MESSAGES[0])).toEqual(MESSAGES[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a mutated message never makes the core throw, and from a stranger it does nothing', () => {
  const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 2 });
  let decoded = 0;
  const property = fc.property(fc.constantFrom(...MESSAGES), flips, fc.nat(2), (real, changes, from) => {
    const mutant = Buffer.from(encodeMessage(real as never));
    for (const [at, byte] of changes) mutant[at % mutant.length] = byte;
    const message = decodeMessage(mutant);
    if (!message) return;
    decoded++;
    const run = Transcript.running();
    expect(run.hear({ type: 'message', from: 9, message })).toEqual([]);
    run.hear({ type: 'message', from, message });
    run.wait(20);
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
  expect(decoded).toBeGreaterThan(100);
});
