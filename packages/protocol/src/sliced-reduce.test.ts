import fc from 'fast-check';
import { expect, test } from 'vitest';
import { concat, max, sum } from '#api/reducers.js';
import { encodeValue } from '#engine/codec.js';
import { liftOutput } from '#engine/partial.js';
import { Exchange } from './exchange.js';
import { FrameKind, decodeFrame, encodeFrame } from './frame.js';
import { Links } from './links.js';
import { planRoutes } from './routes.js';

const CHUNK_BYTES = 16;

/** One round with a large input. Evaluator 0 updates. Each of `picks` chooses the link that delivers next. */
function runRound({ owners, hosts, reducer, outputs, picks = [0] }) {
  const plans = planRoutes({ update: 0, owners, hostOf: (id) => `${hosts[id]}` });
  const wires = new Map();
  const log = [];
  const nodes = new Map();
  const totals = [];
  for (const [id, { routes, peers }] of plans) {
    const links = new Links(0, [...peers], (to, frame, sequence) => {
      const key = `${id} ${to}`;
      if (!wires.has(key)) wires.set(key, []);
      wires.get(key).push({ to, parts: encodeFrame({ run: 0, sender: id }, frame, sequence) });
      log.push({ event: 'sent', from: id, to, ...frame });
    });
    const options = {
      attempt: 0,
      partitions: owners.length,
      chunkBytes: CHUNK_BYTES,
      routes,
      reducer,
      params: {},
      links,
    };
    const onArrival = ({ value }) => {
      log.push({ event: 'arrived', at: id });
      if (id === 0) totals.push(value);
      owners.forEach((owner, i) => {
        if (owner === id) nodes.get(id).contribute(i, liftOutput(reducer, outputs[i], { ...options, borrow: false }));
      });
    };
    nodes.set(id, new Exchange(options, onArrival));
  }
  nodes.get(0).broadcast(1, new Float64Array(16), false);
  for (let step = 0; totals.length === 0; step++) {
    const busy = [...wires.values()].filter((wire) => wire.length > 0);
    const { to, parts } = busy[picks[step % picks.length] % busy.length].shift();
    nodes.get(to).receive(decodeFrame(parts.map((part) => Buffer.from(part))));
  }
  // Shared memory relies on this: no frame outlives its round.
  expect([...wires.values()].flat().filter(({ parts }) => decodeFrame(parts).kind !== FrameKind.credit)).toEqual([]);
  return { total: totals[0], log };
}

/** A mapper on each host, and the update evaluator beside the first. */
function spread(count: number) {
  const owners = Array.from({ length: count }, (_, i) => i + 1);
  return { owners, hosts: [1, ...owners] };
}

/** Of such different sizes that another order of additions gives other bits. */
const doubles = (length: number, seed: number) =>
  Float64Array.from({ length }, (_, i) => Math.sin(seed * 100 + i) * (1 << ((seed * 7 + i) % 30)));

test('any placement gives the bits of one evaluator, whatever partitions leave out', () => {
  const reducer = {
    weights: sum,
    nested: { peaks: max, layers: sum },
    names: concat,
    own: (a, b) => a.map((x, i) => x / 3 - b[i]),
  };
  const outputOf = (gaps: number, i: number, length: number) => {
    const unless = (bit: number, value: unknown) => (gaps & bit ? undefined : value);
    const fields = [
      ['a', unless(1, doubles(length + 3, i))],
      [
        '__proto__',
        [
          i,
          unless(
            2,
            Int16Array.from({ length }, (_, j) => i - j),
          ),
          doubles(1, i),
        ],
      ],
    ];
    const layers = Object.fromEntries(i % 2 ? fields : fields.toReversed());
    const nested = unless(4, { layers, ...(gaps & 8 ? {} : { peaks: doubles(length, i + 1) }) });
    return gaps === 15 ? undefined : { own: doubles(9, i), nested, weights: doubles(length, i), names: `${i} ` };
  };
  const cases = fc.record({
    partitions: fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(15)), {
      minLength: 1,
      maxLength: 20,
      size: 'max',
    }),
    adjacent: fc.boolean(),
    hosts: fc.array(fc.nat(4), { minLength: 10, maxLength: 10 }),
    length: fc.nat(70),
    picks: fc.array(fc.nat(), { minLength: 1, maxLength: 30 }),
  });
  let sliced = 0;
  const property = fc.property(cases, ({ partitions, adjacent, hosts, length, picks }) => {
    const owners = partitions.map(([owner]) => owner).sort((a, b) => (adjacent ? a - b : 0));
    const outputs = partitions.map(([, gaps], i) => outputOf(gaps, i, length));
    const alone = runRound({ owners: owners.map(() => 1), hosts: [0, 0], reducer, outputs });
    const { total, log } = runRound({ owners, hosts, reducer, outputs, picks });
    expect(Buffer.compare(encodeValue(total, 'total'), encodeValue(alone.total, 'total'))).toBe(0);
    if (log.some(({ slice, lane }) => slice > 0 && lane > 0)) sliced++;
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(sliced).toBeGreaterThan(100);
});

test.each([
  ['one long array', (i: number) => doubles(128, i), 1024],
  ['many short arrays', (i: number) => Array.from({ length: 8 }, () => doubles(4, i)), 256],
])('with %s, no link of 16 hosts carries much more than one value each way', (_, outputOf, bytes) => {
  const { owners, hosts } = spread(16);
  const { log } = runRound({ owners, hosts, reducer: sum, outputs: owners.map(outputOf) });
  const chunks = log.filter(({ kind, lane }) => kind === FrameKind.partial && lane > 0);
  for (const end of ['from', 'to']) {
    const loads = owners.map((host) => CHUNK_BYTES * chunks.filter((chunk) => hosts[chunk[end]] === host).length);
    expect(Math.max(...loads)).toBe(bytes);
  }
});

test('no slice leaves the update evaluator’s host before the input has', () => {
  const outputs = [1, 2, 3, 4].map((i) => doubles(40, i));
  const { log } = runRound({ ...spread(4), reducer: sum, outputs });
  const [mapped, passed] = [1, 2].map((id) => log.findIndex(({ at }) => at === id));
  const [cleared, first] = [
    log.findIndex(({ kind }) => kind === FrameKind.clear),
    log.findIndex(({ from, slice }) => from === 1 && slice > 0),
  ];
  expect(mapped).toBeLessThan(cleared);
  expect(cleared).toBe(passed - 1);
  expect(first).toBeGreaterThan(passed);
});

test.each([
  [
    'a longer array',
    new Int8Array(401),
    /output\.x: one partition has an Int8Array of 400, another an Int8Array of 401/,
  ],
  [
    'another type',
    new Uint8Array(400),
    /output\.x: one partition has an Int8Array of 400, another a Uint8Array of 400/,
  ],
  ['a short array', new Int8Array(3), /output\.x: one partition has an Int8Array of 400, another an Int8Array of 3/],
  ['a number', 7, /output\.x: one partition has an Int8Array of 400, another a number/],
  ['a record', { y: new Int8Array(400) }, /output\.x: one partition has an Int8Array of 400, another a record/],
  ['an overflow', new Int8Array(400).fill(127, 345, 346), /sum overflows at output\.x\[345\]: 130 /],
])('%s is named as it is on one host', (_, odd, message) => {
  const outputs = [...Array(3).fill({ x: new Int8Array(400).fill(3) }), { x: odd }];
  expect(() => runRound({ ...spread(4), reducer: sum, outputs })).toThrow(message);
});
