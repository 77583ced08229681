import { expect, test } from 'vitest';
import { parseFault } from '#protocol/faults.js';
import { wideScenario } from './scenario.js';
import { World } from './world.js';

const calm = { ...wideScenario(3), partitions: 7, params: { width: 2, rounds: 8 }, hosts: 2 };
const settings = { ...calm.settings, spares: 0, checkpointIntervalMs: 0 };
const SCENARIOS = {
  recovery: { ...calm, settings, faults: [parseFault('kill:task=0,at=map,call=6', 7)] },
  // Giving up on a slow task is no second loss.
  death: { ...calm, settings: { ...settings, maxFailedFraction: 0.25 } },
  move: { ...calm, settings: { ...settings, balance: true }, moves: { slow: 'partitions', traps: [] } },
};

test.each([
  ...['dispose', 'import', 'load', 'restore'].map((step) => [step, 'recovery']),
  ...['load', 'initialize', 'map', 'snapshot', 'update'].map((step) => [step, 'death']),
  ...['snapshot', 'load', 'restore', 'dispose', 'unload'].map((step) => [step, 'move']),
])('with no round time-out, a %s that never ends at a %s costs time, and no bits', async (step, when) => {
  const world = await new World(1, {
    scenario: { ...SCENARIOS[when], job: step === 'dispose' ? 'sum' : 'stateful', stuck: { step, in: when } },
  }).run();
  expect(world.counted).toMatchObject({ stuck: 1, eviction: 1 });
  expect(world.counted.resume).toBeUndefined();
});

test('rounds wait for a stopped driver once their results fill the backlog, and none times out or is lost', async () => {
  const RESULT_BYTES = 8000;
  const scenario = {
    ...wideScenario(2),
    job: 'verbose',
    params: { width: 2, rounds: 200 },
    backlogBytes: 10 * RESULT_BYTES,
    settings: { ...settings, roundTimeoutMs: 1000 },
  };
  const world = new World(1, { scenario });
  const sent = [];
  world.timeline.after(300, () => {
    world.fleet.block(60_000);
    sent.push(world.traffic.messageBytes);
  });
  world.timeline.after(60_000, () => sent.push(world.traffic.messageBytes));
  await world.run();
  expect(sent[1] - sent[0]).toBeGreaterThan(RESULT_BYTES);
  expect(sent[1] - sent[0]).toBeLessThan(2 * scenario.backlogBytes);
  expect(world.subjects[0].disk.outcome.counts.attempts).toBe(1);
});
