import { expect, test } from 'vitest';
import { WORK, cleanHash, holderOf, hostsOf, testbed } from './harness.js';

/** The Slurm job whose processes include an evaluator. */
function jobOf(bed, { host, pid }) {
  return /\0SLURM_JOB_ID=(\d+)/.exec(bed.host(host).read(`/proc/${pid}/environ`))[1];
}

test('an evaluator that is cancelled is submitted again', async () => {
  const bed = await testbed('slurm', { asUser: true });
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--spares', '0', '--slurm-time', '7', '--slurm-memory', '700M']);
  const victim = jobOf(bed, holderOf(await run.held(), 0));
  expect(await bed.queue('%j %l %m')).toEqual(Array(3).fill(expect.stringMatching(/^imru-\S+ 7:00 700M$/)));
  await bed.driver.run(['scancel', victim]);
  await run.waitFor('the failure', () => run.events('failure').length > 0);
  bed.openGate();
  const { resultHash, counts } = await run.exits(0);
  expect(counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  expect(run.events('failure')[0].message).toMatch(/was lost \(SIGTERM from Slurm/);
  expect(run.events('attempt')[1].placement).toHaveLength(3);
  expect(resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('inside an allocation, evaluators are steps of it', async () => {
  const bed = await testbed('slurm', { asUser: true });
  const under = ['salloc', '--nodes=3', '--ntasks=3'];
  const run = bed.drift({ holdAt: 3 }, ['--slurm', '--fault', 'kill:task=0,at=map,call=5'], { under });
  const placement = await run.held();
  expect(placement).toHaveLength(3 + 1);
  expect(hostsOf(placement)).toEqual(['host1', 'host2', 'host3']);
  const jobs = await bed.queue('%i');
  expect([...new Set(placement.map((each) => jobOf(bed, each)))]).toEqual(jobs);
  bed.openGate();
  const { resultHash, counts } = await run.exits(0);
  expect(counts.failedEvaluators).toBe(1);
  expect(resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('a driver that is itself a step, and holds all the CPUs, still gets its evaluators', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 0 });
  const under = ['srun', '--cpus-per-task=2', '--mem-per-cpu=300'];
  const run = bed.drift({}, ['--slurm'], { under });
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(run.events('attempt')[0].placement).toHaveLength(2 + 1);
  await bed.expectNothingLeft();
});

test('a run starts on the evaluators that have come, grows, and cancels the jobs that never came', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1, cpus: 3 });
  const blocker = await bed.driver.run(['sbatch', '--parsable', '--output=/dev/null', '--wrap=sleep 600']);
  const run = bed.drift({ holdAt: 2, untilAttempt: 1 }, ['--slurm', '--evaluators', '4', '--min-evaluators', '1']);
  expect(await run.held()).toHaveLength(1 + 1);
  await bed.driver.run(['scancel', blocker.trim()]);
  await run.waitFor('a late evaluator', () => run.events('evaluator').length === 3);
  expect(await bed.queue('%T')).toContain('PENDING');
  bed.openGate();
  const { resultHash, counts, rounds } = await run.exits(0);
  expect(run.events('attempt').at(-1).placement).toHaveLength(2 + 1);
  expect(counts).toMatchObject({ failedEvaluators: 0, failedTasks: 0, lostTasks: 0 });
  expect(resultHash).toBe(await cleanHash({ rounds }));
  await bed.expectNothingLeft();
});

test.each(['SIGINT', 'SIGKILL'])('%s while all jobs are pending leaves none', async (signal) => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1 });
  const run = bed.drift({}, [...bed.flags, '--slurm-arg=--begin=now+1hour']);
  await run.waitFor('three pending jobs', async () => (await bed.queue('%T')).join() === 'PENDING,PENDING,PENDING');
  run.signalGroup(signal);
  await run.ended;
  await bed.expectNothingLeft();
});

test('a wrong partition fails the run, and names the setting and the fix', async () => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1 });
  const { error } = await bed.drift({}, [...bed.flags, '--slurm-partition', 'nowhere']).exits(1);
  expect(error.code).toBe('LAUNCH_FAILED');
  expect(error.message).toMatch(/nowhere[^]*--slurm-partition/);
  expect(error.message).toContain('sinfo');
  await bed.expectNothingLeft();
});

test.each([[[]], [['salloc']]])('under %j, a node with no Node fails the run, and is named', async (under) => {
  const bed = await testbed('slurm', { asUser: true, hosts: 1 });
  const { error } = await bed.drift({}, [...bed.flags, '--remote-node', `${WORK}/no-node`], { under }).exits(1);
  expect(error.code).toBe('LAUNCH_FAILED');
  expect(error.message).toMatch(/host1[^]*--remote-node/);
  await bed.expectNothingLeft();
});
