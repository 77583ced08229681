import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '#api/reducers.js';
import { liftOutput } from '#engine/partial.js';
import { Exchange } from './exchange.js';
import { decodeFrame, encodeFrame } from './frame.js';
import { Links } from './links.js';
import { planRoutes } from './routes.js';

const CHUNK_BYTES = 16;
const INPUT = Float64Array.of(1, 2, 3, 4, 5, 6, 7, 8);

/** Evaluator 0 broadcasts along a chain to 1, 2 and 3, whose partials meet on 1 and 0. Frames move only by hand. */
function chain() {
  const plans = planRoutes({ update: 0, owners: [1, 2, 3], hostOf: () => 'host' }, 1);
  const wires: Record<string, Buffer[]> = {};
  const wire = (from: number, to: number): Buffer[] => (wires[`${from}→${to}`] ??= []);
  const arrivals: unknown[] = [];
  const nodes = [...plans].map(([id, { routes, peers }]) => {
    const links = new Links(0, [...peers], (to, frame, sequence) =>
      wire(id, to).push(Buffer.concat(encodeFrame({ run: 0, sender: id }, frame, sequence))),
    );
    const options = { attempt: 0, partitions: 3, chunkBytes: CHUNK_BYTES, routes, reducer: sum, params: {}, links };
    return new Exchange(options, ({ value }) => (arrivals[id] = value));
  });
  const receive = (to: number, parts: Buffer[]): void => {
    const frame = decodeFrame(parts);
    if (frame) nodes[to]!.receive(frame);
  };
  const move = (from: number, to: number, count = Infinity, before = (_frame: Buffer): void => {}): void => {
    for (const frame of wire(from, to).splice(0, count)) {
      before(frame);
      receive(to, [frame]);
    }
  };
  const map = (id: number): void => {
    const output = (arrivals[id] as Float64Array).map((x) => x * 10 ** (id - 1));
    nodes[id]!.contribute(id - 1, liftOutput(sum, output, { chunkBytes: CHUNK_BYTES, borrow: true }));
  };
  nodes[0]!.broadcast(1, INPUT, false);
  return { wire, move, map, receive, arrivals };
}

const numbersIn = (frame: Buffer): number[] => [
  ...new Float64Array(new Uint8Array(decodeFrame([frame])!.payload).buffer),
];

test('a chunk of the input is forwarded before the next arrives', () => {
  const { wire, move, arrivals } = chain();
  move(0, 1, 2);
  expect(wire(1, 2).slice(1).map(numbersIn)).toEqual([[1, 2]]);
  expect(arrivals[1]).toBeUndefined();
  move(0, 1);
  expect(arrivals[1]).toEqual(INPUT);
});

test('a combined chunk is sent before the next arrives', () => {
  const { wire, move, map } = chain();
  move(0, 1);
  move(1, 2);
  map(1);
  map(2);
  move(2, 1, 2);
  expect(wire(1, 0).slice(1).map(numbersIn)).toEqual([[11, 22]]);
  move(2, 1, 1);
  expect(wire(1, 0).slice(2).map(numbersIn)).toEqual([[33, 44]]);
});

test('noise, and mutated frames of no live link, leave a round as it is', () => {
  const noise = fc.array(fc.uint8Array({ maxLength: 80, size: 'max' }), { maxLength: 3 });
  const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 5 });
  // The sender, the attempt and the sequence number together tie a frame to a live link.
  const deadLink = fc.constantFrom(7, 8, 11, 37);
  const property = fc.property(noise, flips, deadLink, fc.nat(60), (parts, changes, spoiled, cut) => {
    const { move, map, receive, arrivals } = chain();
    const moveAmidGarbage = (from: number, to: number): void =>
      move(from, to, Infinity, (frame) => {
        const mutant = Buffer.from(frame);
        for (const [at, byte] of changes) mutant[at % mutant.length] = byte;
        mutant[spoiled] = 0x7f;
        for (const garbage of [parts.map((part) => Buffer.from(part)), [mutant], [mutant.subarray(0, cut)]]) {
          receive(to, garbage);
        }
      });
    for (const id of [1, 2, 3]) {
      moveAmidGarbage(id - 1, id);
      map(id);
    }
    moveAmidGarbage(2, 1);
    moveAmidGarbage(1, 0);
    moveAmidGarbage(3, 0);
    expect(arrivals[0]).toEqual(INPUT.map((x) => 111 * x));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
