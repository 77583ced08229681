// What every runtime must do alike. Each hash is compared with that of a run with no network.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { kmeans } from '#ml';
import hoarder from '../functional/jobs/hoarder.js';
import { WORK, cleanHash, holderOf, hostsOf, jobFile, testbed } from './harness.js';
import { CHECKOUT } from './rig/index.js';

const ZIP_CODES = join(CHECKOUT, 'node_modules/vega-datasets/data/zipcodes.csv');
const AWKWARD = `it's "a" $HOME \`id\` %j; \\n`;

// Each pod is a host of its own, so there is nothing to turn off on Kubernetes.
const WAYS = [
  ...['local', 'ssh', 'slurm', 'kubernetes'].map((runtime) => ({ runtime, sharedMemory: true })),
  ...['local', 'ssh', 'slurm'].map((runtime) => ({ runtime, sharedMemory: false })),
];

describe.each(WAYS)('$runtime, shared memory $sharedMemory', ({ runtime, sharedMemory }) => {
  test('the evaluators of one host share memory, unless told not to', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const run = bed.start(['run', join(CHECKOUT, 'test/functional/jobs/hoarder.js'), ...bed.flags]);
    const { resultHash, metrics } = await run.exits(0);
    expect(resultHash).toBe((await runInProcess(hoarder)).resultHash);
    const { placement } = run.events('attempt')[0];
    const together = placement.filter(({ host }) => host === holderOf(placement, 'update').host).length;
    if (runtime !== 'kubernetes') expect(together).toBeGreaterThan(1);
    expect(metrics.mapped).toBe(sharedMemory && together > 1 ? together : 0);
  });

  test('large values, and awkward text in the folder and the parameters, arrive exactly', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const cwd = `${WORK}/${AWKWARD.replace('\\', '')}`;
    bed.driver.write(`${cwd}/my $job.js`, readFileSync(jobFile('drift.js')));
    const params = { dims: 600_000, rounds: 4, label: AWKWARD };
    const sets = Object.entries(params).map(([name, value]) => `--set=${name}=${value}`);
    const run = bed.start(['run', 'my $job.js', ...sets, ...bed.flags], { cwd });
    const { result, resultHash, counts } = await run.exits(0);
    expect(result.label).toBe(AWKWARD);
    expect(resultHash).toBe(await cleanHash(params));
    expect(counts).toMatchObject({ attempts: 1, failedEvaluators: 0 });
    const used = hostsOf(run.events('attempt')[0].placement);
    if (runtime === 'ssh') expect(used).toEqual(['host1', 'host2', 'host3']);
    if (runtime === 'slurm') for (const host of used) expect(host).toMatch(/^host\d$/);
    if (runtime === 'kubernetes') for (const host of used) expect(host).toMatch(/^imru-\w+-\d$/);
    await bed.expectNothingLeft();
  });

  test('k-means reads a file that only the driver has, again after a kill', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const name = `zip 'codes' $1.csv`;
    await bed.driver.run(['ln', '-s', ZIP_CODES, `${WORK}/${name}`]);
    for (const host of bed.hosts) {
      expect([ZIP_CODES, WORK, `${CHECKOUT}/package.json`].filter((file) => existsSync(host.path(file)))).toEqual([]);
    }
    const flags = ['--k', '5', '--columns', 'latitude,longitude', '--fault', 'kill:task=4,at=map,call=3'];
    const report = await bed.start(['train', 'kmeans', name, ...flags, ...bed.flags]).exits(0);
    const params = { file: ZIP_CODES, columns: ['latitude', 'longitude'], k: 5 };
    expect(report.counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
    expect(report.resultHash).toBe((await runInProcess(kmeans, { params })).resultHash);
    await bed.expectNothingLeft();
  });

  test('a frozen mapper and a killed update evaluator are replaced', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const faults = ['--fault=freeze:task=0,at=map,call=2', '--fault=kill:task=update,at=update,call=3,attempts=2'];
    const run = bed.drift({}, [...bed.flags, ...faults, '--heartbeat-timeout-ms', '3000']);
    const { resultHash, counts } = await run.exits(0);
    expect(counts).toMatchObject({ attempts: 3, failedEvaluators: 2 });
    expect(run.events('failure')[1].message).toMatch(/SIGKILL/);
    expect(resultHash).toBe(await cleanHash());
    await bed.expectNothingLeft();
  });

  test('a failure has a stack in the source, and leaves nothing', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const { error } = await bed.drift({ failAt: 2 }).exits(1);
    expect(error).toMatchObject({ code: 'TASK_FAILED', cause: { message: 'failed on request' } });
    expect(error.cause.stack).toMatch(/jobs\/drift\.js:\d+/);
    await bed.expectNothingLeft();
  });

  test('Ctrl-C ends blocked mappers and what they started', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const run = bed.drift({ holdAt: 3, stubborn: true });
    const { host, pid } = holderOf(await run.held(), 0);
    expect(
      bed
        .host(host)
        .processes()
        .find((each) => each.pid === pid).command,
    ).toMatch(/node/);
    run.signalGroup('SIGINT');
    expect(await run.exits(130)).toMatchObject({ status: 'cancelled', counts: { failedEvaluators: 0 } });
    await bed.expectNothingLeft();
  });

  test('SIGKILL of the driver leaves nothing, and the run resumes', async () => {
    const bed = await testbed(runtime, { sharedMemory });
    const run = bed.drift({ holdAt: 3, stubborn: true }, [...bed.flags, '--checkpoint-interval-ms', '0']);
    await run.held();
    await run.waitFor('a checkpoint', () => run.events('checkpoint').length > 0);
    run.signal('SIGKILL');
    await bed.expectNothingLeft();
    bed.openGate();
    const resumed = bed.start(['resume', run.runId, ...bed.flags]);
    expect((await resumed.exits(0)).resultHash).toBe(await cleanHash());
    expect(resumed.events('attempt').at(-1).afterRound).toBeGreaterThan(0);
    await bed.expectNothingLeft();
  });
});
