import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imru, isAlive, root, scratch, start } from '../functional/harness.js';

async function host(runs: number, rounds: number, evaluators: number) {
  const [cwd, temporary] = [scratch(), scratch()];
  const args = ['--expose-gc', join(root, 'test/soak/host.js'), ...[runs, rounds, evaluators].map(String)];
  const { code, stdout, stderr } = await start(process.execPath, args, { cwd, env: { TMPDIR: temporary } }).ended;
  expect([code, stderr]).toEqual([0, '']);
  const seen = JSON.parse(stdout);
  expect(seen.results).toEqual(Array.from({ length: runs }, () => [2, rounds, 1]));
  expect(seen.pids).toHaveLength(runs * (evaluators + 1));
  expect(seen.pids.filter(isAlive)).toEqual([]);
  expect([...readdirSync(temporary), ...readdirSync(join(cwd, '.imru/runs'))]).toEqual([]);
  return seen;
}

/** The first fifth of a run is its warm-up. Resident memory also moves with V8's young generation, so it gets more room. */
function expectFlat(who: string, samples) {
  expect(samples).toHaveLength(5);
  console.log(
    who,
    samples.map(({ live, rss }) => `${live.toFixed(1)}/${rss.toFixed(0)}`).join(' '),
    'MB live/resident',
  );
  // Buffers that are freed late add to a sample now and then. A leak adds to them all.
  expect(Math.min(...samples.slice(2).map(({ live }) => live)) - samples[0].live, who).toBeLessThan(1);
  expect(samples[4].rss - samples[0].rss, who).toBeLessThan(40);
}

test('memory stays flat over 100,000 rounds, in the driver and in every evaluator', async () => {
  const { memory } = await host(1, 100_000, 2);
  for (const who of ['driver', 'update', '0', '1']) expectFlat(who, memory[who]);
});

test('200 runs in one process leave no memory, handle, process or socket file behind', async () => {
  const { memory, handles } = await host(200, 2, 1);
  expectFlat('driver', memory.driver);
  expect(handles[4]).toBeLessThanOrEqual(handles[0]);
});

test('memory and handles stay flat over 1,000 runs on a fleet, which then takes no CPU', async () => {
  const [cwd, TMPDIR] = [scratch(), scratch()];
  const args = ['--expose-gc', join(root, 'test/soak/fleet-host.js'), '1000'];
  const { code, stdout, stderr } = await start(process.execPath, args, { cwd, env: { TMPDIR } }).ended;
  expect([code, stderr]).toEqual([0, '']);
  const { samples, pids, outcomes, idleShares } = JSON.parse(stdout);
  expect(outcomes).toEqual(['2 in 1 attempt']);
  // Two mappers, the update task and a spare.
  expect(pids).toHaveLength(4);
  for (const who of ['driver', 'update', '0', '1']) {
    expectFlat(who, samples[who]);
    const handles = samples[who].map((sample) => sample.handles);
    expect(Math.min(...handles.slice(2)), who).toBeLessThanOrEqual(handles[0]);
  }
  console.log('idle shares of a core:', idleShares);
  expect(Math.max(...idleShares)).toBeLessThan(0.02);
  expect([...pids.filter(isAlive), ...readdirSync(TMPDIR)]).toEqual([]);
});

test('a model of 512 MB goes through a round', async () => {
  const { report } = await imru(['run', join(root, 'test/soak/jobs/large-model.js'), '--evaluators', '2', '--json']);
  expect(report).toMatchObject({ result: { length: 2 ** 26, right: 2 ** 26 }, counts: { attempts: 1 } });
});
