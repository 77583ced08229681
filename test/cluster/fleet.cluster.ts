import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../functional/harness.js';
import { hashAlone } from '../functional/watched-fleet.js';
import { WORK, jobFile, testbed } from './harness.js';
import { until } from './rig/index.js';

function hashWith(text: string, params = {}) {
  const file = join(scratch(), 'number');
  writeFileSync(file, text);
  return hashAlone({ file, ...params });
}

describe.each(['ssh', 'slurm', 'kubernetes'] as const)('a fleet over %s', (runtime) => {
  const program = (ending: string) => [process.execPath, jobFile('fleet-program.js'), runtime, ending];

  test("keeps its processes, and the driver's file, through a cancel, a resume, an edit and a kill", async () => {
    const bed = await testbed(runtime, { hosts: 2 });
    const told = JSON.parse(await bed.driver.run(program('close'), { cwd: WORK }));
    expect(told).toMatchObject([
      { loads: 4, resultHash: await hashWith('11') },
      { loads: 0, resultHash: await hashWith('11', { rate: 2 }) },
      { loads: 0, status: 'cancelled' },
      { loads: 0, resultHash: await hashWith('11', { rounds: 40 }) },
      { loads: 4, resultHash: await hashWith('22') },
      { loads: 2, resultHash: await hashWith('22') },
      { loads: 0, resultHash: await hashWith('22', { rate: 3 }) },
    ]);
    const places = told.map((run) => run.places);
    expect(places).toEqual([...Array(5).fill(places[0]), places[5], places[5]]);
    expect(new Set(places.flat()).size).toBe(4);
    await bed.expectNothingLeft();
  });

  test('leaves nothing when its program is killed while it is idle', async () => {
    const bed = await testbed(runtime, { hosts: 2 });
    const started = bed.driver.start(program('wait'), { cwd: WORK });
    await until(
      () => `a run: ${started.output.stderr}`,
      () => started.output.stdout.includes('succeeded'),
    );
    const commands = bed.network.hosts.flatMap((host) => host.processes().map(({ command }) => command));
    expect(commands.filter((command) => /evaluator.*\.cjs/.test(command))).toHaveLength(3);
    started.signal('SIGKILL');
    await bed.expectNothingLeft();
  });
});
