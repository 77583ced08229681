import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { readWorkflow } from '#store/workflow/read.js';
import { cli, loggedEvents } from '../functional/harness.js';
import { WORK, jobFile, testbed } from './harness.js';
import { GATE } from './jobs/drift.js';

const SWEEP = {
  job: jobFile('drift.js'),
  params: { rounds: 2 },
  objective: { metric: 'dims' },
  algorithm: 'grid',
  // The third trial waits at the gate.
  space: { holdAt: { values: [-1, -2, 1, -3, -4] } },
};

/** How often each runtime has been asked for something: logins on each host, or Slurm jobs. */
const ASKED = {
  ssh: (bed) => bed.hosts.map((host) => host.sshd.output.stderr.match(/Accepted publickey/g)?.length ?? 0),
  slurm: (bed) => [new Set(bed.driver.slurmctld.output.stderr.match(/(?<=Allocate JobId=)\d+/g)).size],
};
/** For one fleet: a login on each of three hosts, or a job for each of two mapper evaluators and the update evaluator. */
const ONCE = { ssh: [1, 1, 1], slurm: [3] };

test.each(['ssh', 'slurm'] as const)(
  'over %s, a sweep opens its hosts once, and once more to resume',
  async (runtime) => {
    const bed = await testbed(runtime);
    const work = bed.driver.path(WORK);
    bed.driver.write(`${WORK}/sweep.json`, JSON.stringify(SWEEP));
    const sweep = bed.start(['sweep', 'sweep.json', ...bed.flags, '--run-id', 's']);
    const isHeld = async () => {
      const { trials } = await readWorkflow(new RunFolder(`${work}/.imru`, 's'));
      return loggedEvents(work, trials[2].runId).some(({ type }) => type === 'attempt');
    };
    await sweep.waitFor('the third trial', () => isHeld().catch(() => false));
    expect(ASKED[runtime](bed)).toEqual(ONCE[runtime]);

    await bed.driver.start([process.execPath, cli, 'cancel', 's'], { cwd: WORK }).ended;
    const cancelled = await sweep.exits(130);
    expect(cancelled.trials.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'cancelled']);
    await bed.expectNothingLeft();

    bed.openGate();
    const { trials } = await bed.start(['resume', 's', ...bed.flags]).exits(0);
    expect(trials.map(({ status }) => status)).toEqual(Array(5).fill('succeeded'));
    expect(trials[2].runId).toBe(cancelled.trials[2].runId);
    expect(ASKED[runtime](bed)).toEqual(ONCE[runtime].map((count) => 2 * count));
    await bed.expectNothingLeft();
  },
);

test("a pipeline's jobs share one login, which ends before a last command", async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const job = jobFile('drift.js');
  const steps = {
    first: { job },
    second: { job, params: { dims: 3 }, needs: ['first'] },
    last: { command: ['sh', '-c', `touch began; while [ ! -e ${GATE} ]; do sleep 0.05; done`], needs: ['second'] },
  };
  bed.driver.write(`${WORK}/pipeline.json`, JSON.stringify({ steps }));
  const pipeline = bed.start(['pipeline', 'pipeline.json', '--hosts', 'host1']);
  const isIdle = () => bed.hosts[0].processes().every(({ command }) => command.includes('[listener]'));
  await pipeline.waitFor('an idle host', () => existsSync(bed.driver.path(`${WORK}/began`)) && isIdle());
  bed.openGate();
  await pipeline.exits(0);
  expect(ASKED.ssh(bed)).toEqual([1]);
});
