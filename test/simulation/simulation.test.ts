import { expect, test } from 'vitest';
import { parseFault } from '#protocol/faults.js';
import { MOVE_DEATHS, MOVE_STEPS } from './move-chaos.js';
import { LARGE_SEED, wideScenario } from './scenario.js';
import { runSeeds } from './seeds.js';
import { measureTraffic } from './traffic.js';
import { World } from './world.js';

const SEEDS = 2000;
const MUST_HAPPEN = [
  ['crash', 'throw', 'freeze', 'thaw', 'thaw after eviction', 'hang', 'busy', 'time-out', 'eviction'],
  ['hang in a disposal'],
  ['delay', 'stale frame', 'lost link', 'eviction for lost links', 'credit', 'full window'],
  ['slice', 'slices cleared', 'stale slice', 'slice after a move'],
  ['frame in shared memory', 'crash in mid-write', 'freeze in mid-write', 'stale write'],
  ['no shared memory', 'no room in shared memory', 'no way to the memory of a peer'],
  ['slow launch', 'failed launch', 'shrink', 'sleep', 'blocked driver', 'driver death', 'resume', 'heal'],
  ['pre-emption', 'free pre-emption', 'delayed launch', 'lower limit', 'run with too few processes', 'recall'],
  ['runs side by side', 'run beside a long one', 'cancel while waiting', 'frame of another run'],
  ['held data reused', 'held data dropped', 'untidy evaluator replaced', 'evaluator ended after its run'],
  ['crash of a busy evaluator', 'crash of an idle evaluator', 'eviction outside a run'],
  ['CANCELLED', 'LAUNCH_FAILED', 'RETRIES_EXHAUSTED', 'TOO_MANY_FAILURES', 'UPDATE_LOST'],
  ['sum', 'ordered', 'stateful', 'overlapping'].flatMap((job) =>
    ['taken up midway', 'grown', 'balanced'].map((what) => `${job} job ${what}`),
  ),
  ['snapshot throws', 'load throws', 'load differs', 'restore throws'].map((what) => `${what} in a move`),
  ['move called off', 'balancing given up', 'failed disposal after a move', 'notice of a gain'],
  ['move on a fleet', 'evaluator emptied'],
].flat();

test('2,000 seeds give the bits of a clean run, through every kind of fault', { timeout: 600_000 }, async () => {
  const { counted, failures } = await runSeeds(1, SEEDS);
  expect(failures).toEqual([]);
  expect(MUST_HAPPEN.filter((kind) => !counted[kind])).toEqual([]);
  expect(counted['fault among 1,000 evaluators']).toBe(new World(LARGE_SEED).scenario.strikes.length);
});

test.each(MOVE_STEPS)('a run gives the bits of a clean one after any death at the %s of a move', async (step) => {
  const still = { ...wideScenario(3), job: 'stateful', partitions: 7, params: { width: 2, rounds: 8 }, hosts: 2 };
  for (const strike of MOVE_DEATHS) {
    const moves = { slow: 'partitions', traps: [{ step, strike }] };
    const scenario = { ...still, settings: { ...still.settings, balance: true }, moves };
    for (const seed of [1, 2, 3]) {
      const { counted } = await new World(seed, { scenario }).run();
      expect(counted).toHaveProperty([`death of ${strike} at ${step}`], 1);
      // A new driver may have one evaluator.
      if (strike !== 'the driver') expect(counted['stateful job balanced']).toBeGreaterThan(0);
    }
  }
});

// Drawn seeds seldom have a failure after such a move.
test('a run recovers after a move has left an evaluator with no partitions', async () => {
  const still = { ...wideScenario(3), partitions: 6, params: { width: 2, rounds: 30 } };
  const faults = [parseFault('kill:task=update,at=update,call=29', 6)];
  const scenario = { ...still, settings: { ...still.settings, balance: true }, moves: { slow: 'evaluator' }, faults };
  for (const seed of [1, 2, 3]) {
    const { counted } = await new World(seed, { scenario }).run();
    expect(counted['attempt with an emptied evaluator']).toBeGreaterThan(0);
  }
});

test('slices among 20 hosts give the bits of a clean run, through faults', async () => {
  const strikes = ['crash', 'lost link', 'freeze'];
  const sliced = { hosts: 20, params: { width: 11, rounds: 4 }, chunkBytes: 8, strikes, strikeGap: 1500 };
  const { counted } = await new World(1, { scenario: { ...wideScenario(45), ...sliced } }).run();
  expect([...strikes, 'slice'].filter((kind) => !counted[kind])).toEqual([]);
});

test('a seed replays to the same trace', async () => {
  const traceOf = async (seed: number): Promise<string[]> => {
    const lines: string[] = [];
    await new World(seed, { print: (line: string) => lines.push(line), frames: true }).run();
    return lines;
  };
  const first = await traceOf(150);
  expect(first.join('\n')).toMatch(/\*\*\* .*driver logs failure.*driver does finish/s);
  expect(await traceOf(150)).toEqual(first);
});

test('the traffic of a round and of a recovery grows no faster than the evaluators', async () => {
  const [few, many] = [await measureTraffic(30), await measureTraffic(300)];
  expect(many.round.frames).toBeLessThanOrEqual(2.2 * 300);
  expect(many.round.messages).toBeLessThanOrEqual(2);
  for (const measure of ['frames', 'messages', 'messageBytes']) {
    expect(few.recovery[measure]).toBeGreaterThan(0);
    expect(many.recovery[measure]).toBeLessThan(12 * few.recovery[measure]);
  }
});

test('spans from hosts whose clocks are hours apart lie where they would with one clock', async () => {
  const scenario = { ...wideScenario(6), hosts: 3, params: { width: 2, rounds: 30 }, workMs: 40 };
  const spansWith = async (skewMs: number) => {
    const { rows } = (await new World(1, { scenario: { ...scenario, trace: { skewMs } } }).run()).spanLog.trace;
    expect(new Set(rows.map(({ host }) => host)).size).toBe(3);
    return rows.flatMap(({ spans }) => spans);
  };
  const [exact, skewed] = [await spansWith(0), await spansWith(3_600_000)];
  expect(skewed).toHaveLength(exact.length);
  expect(exact.length).toBeGreaterThan(6 * 30 * 3);
  const errors = skewed.map(({ start }, i) => Math.abs(start - exact[i].start));
  expect(Math.max(...errors)).toBeLessThan(scenario.latencyMs);
});
