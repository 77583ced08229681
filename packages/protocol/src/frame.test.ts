import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFrame, encodeFrame } from './frame.js';

const word = fc.nat(2 ** 32 - 1);
const long = fc.nat(2 ** 16 - 1).chain((high) => word.map((low) => high * 2 ** 32 + low));
const frames = fc.record({
  kind: fc.constantFrom(0 as const, 1 as const, 2 as const),
  flags: fc.nat(255),
  attempt: word,
  round: long,
  start: word,
  end: word,
  slice: word,
  lane: word,
  count: word,
  payload: fc.constantFrom(0, 1, 16_384, 16_385).map((length) => Buffer.alloc(length, length)),
});

test('a frame arrives as it was sent', () => {
  const property = fc.property(frames, word, word, long, ({ payload, ...header }, run, sender, sequence) => {
    const arrived = decodeFrame(encodeFrame({ run, sender }, { ...header, payload }, sequence) as Buffer[])!;
    expect({ ...arrived, payload: payload.equals(arrived.payload) }).toEqual({
      ...header,
      run,
      sender,
      sequence,
      payload: true,
    });
  });
  fc.assert(property, { seed: 1 });
});

test('noise, a cut header and extra parts are no frame', () => {
  const noise = fc.array(fc.uint8Array({ maxLength: 100, size: 'max' }).map((bytes) => Buffer.from(bytes)));
  const property = fc.property(noise, frames, fc.nat(39), (parts, frame, cut) => {
    const real = encodeFrame({ run: 0, sender: 1 }, frame, 0) as Buffer[];
    expect(decodeFrame(parts)).toBeUndefined();
    expect(decodeFrame([real[0]!.subarray(0, cut)])).toBeUndefined();
    expect(decodeFrame([...real, ...real, ...real])).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
