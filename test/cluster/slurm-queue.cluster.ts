// Batch jobs at sites as they really are, for a user who is not root.
import { expect, test } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { readWorkflow } from '#store/workflow/read.js';
import { loggedEvents } from '../functional/harness.js';
import { WORK, cleanHash, jobFile, testbed } from './harness.js';
import { AS_USER, startController, startSlurm, until } from './rig/index.js';

const site = (slurm = {}, hosts = 1, cpus = 4) => testbed('slurm', { asUser: true, hosts, cpus, slurm });
const warnings = (run) => run.events('warning').map(({ message }) => message);
const sleeper = (bed, ...args) =>
  bed.driver.run([...AS_USER, 'sbatch', '--parsable', '--output=/dev/null', '--wrap=sleep 600', ...args]);

async function expectNoFailure(run, evaluators) {
  const { resultHash, counts, rounds } = await run.exits(0);
  expect(counts.failedEvaluators).toBe(0);
  expect(run.events('attempt').at(-1).placement).toHaveLength(evaluators + 1);
  expect(resultHash).toBe(await cleanHash({ rounds }));
}

test.each([
  ['a hidden partition', {}, ['--slurm-partition', 'hidden']],
  ["a user's filters", { SQUEUE_PARTITION: 'hidden', SCANCEL_STATE: 'RUNNING', SCANCEL_INTERACTIVE: 'true' }, []],
])('with %s, pending jobs are seen, and cancelled with the driver', async (_, env, flags) => {
  const bed = await site({ settings: ['PartitionName=hidden Nodes=ALL Hidden=YES'] });
  const run = bed.drift({}, [...bed.flags, ...flags, '--slurm-arg=--begin=now+1hour'], { env });
  await run.waitFor('a look at the queue', () => /3 of imru's jobs wait/.test(warnings(run).join()));
  expect(run.events('failure')).toEqual([]);
  expect(await bed.queue('%T')).toEqual(['PENDING', 'PENDING', 'PENDING']);
  run.signal('SIGKILL');
  await bed.expectNothingLeft();
});

test("jobs on another cluster are watched and cancelled there, and the local cluster's are spared", async () => {
  const bed = await site({ database: 'driver' });
  const far = await bed.network.add('far');
  await startSlurm(far, [far], { name: 'far', cpus: 3, database: 'driver' });
  const farQueue = () => far.run(['squeue', '--noheader', '--format=%T']);
  for (let i = 0; i < 5; i++) await sleeper(bed, '--hold');
  const bystanders = await bed.queue();

  // The far cluster has room for three jobs, and numbers them as the local one has.
  const flags = ['--slurm', '--slurm-arg=--clusters=far', '--evaluators', '4', '--min-evaluators', '2'];
  const run = bed.drift({ holdAt: 3 }, [...flags, '--fault', 'kill:task=0,at=map,call=1']);
  await run.held();
  await run.waitFor('a look at the queue', () => /of imru's jobs wait/.test(warnings(run).join()));
  expect(run.events('failure')).toHaveLength(1);
  expect(await farQueue()).toContain('PENDING');
  await far.run(['scontrol', 'update', 'PartitionName=main', 'State=DOWN']);
  run.signal('SIGKILL');
  await until("the far cluster's jobs to end", async () => (await farQueue()) === '');
  expect(await bed.queue()).toEqual(bystanders);
});

test('an outage of the controller costs no slot', async () => {
  // Slurm's commands would otherwise try for ten seconds by themselves.
  const bed = await site({ settings: ['MessageTimeout=2'] });
  bed.driver.slurmctld.signal('SIGTERM');
  await bed.driver.slurmctld.ended;
  const run = bed.drift();
  await run.waitFor('a refusal', () => /Unable to contact.*keeps trying/.test(warnings(run).join()));
  await startController(bed.driver);
  await expectNoFailure(run, 2);
  await bed.expectNothingLeft();
});

test('under a submit limit a run starts with what it may have, and grows when the limit is raised', async () => {
  const bed = await site({ database: 'driver', settings: ['AccountingStorageEnforce=limits'] });
  const manage = (words) => bed.driver.run(['sacctmgr', '--immediate', ...words.split(' ')]);
  await manage('add account lab');
  await manage('add user user Account=lab MaxSubmitJobs=2 MaxWall=60');

  const { error } = await bed.drift({}, [...bed.flags, '--slurm-account=nobody']).exits(1);
  expect(error.message).toMatch(/Invalid account.*--slurm-account/);

  const run = bed.drift({ holdAt: 2, untilAttempt: 1 });
  expect(await run.held()).toHaveLength(1 + 1);
  expect(warnings(run)).toEqual([expect.stringMatching(/AssocMaxSubmitJobLimit.*keeps trying/)]);
  await manage('modify user user set MaxSubmitJobs=3');
  await run.waitFor('the third job', () => run.events('evaluator').length === 3);
  bed.openGate();
  await expectNoFailure(run, 2);
  await bed.expectNothingLeft();
});

test('two trials that each hold one job under a submit limit take turns', async () => {
  const bed = await site({ database: 'driver', settings: ['AccountingStorageEnforce=limits'] });
  await bed.driver.sh('sacctmgr -i add account lab; sacctmgr -i add user user Account=lab MaxSubmitJobs=2');
  const sweep = {
    job: jobFile('drift.js'),
    params: { holdAt: 2 },
    objective: { metric: 'dims' },
    algorithm: 'grid',
    parallelTrials: 2,
    space: { dims: { values: [1, 2] } },
  };
  bed.driver.write(`${WORK}/sweep.json`, JSON.stringify(sweep));
  const run = bed.start(['sweep', 'sweep.json', ...bed.flags, '--run-id', 's']);
  const work = bed.driver.path(WORK);
  const logged = async (text: string) => {
    const { trials } = await readWorkflow(new RunFolder(`${work}/.imru`, 's'));
    return JSON.stringify(trials.map(({ runId }) => loggedEvents(work, runId))).includes(text);
  };
  const waitFor = (text: string) => run.waitFor(text, () => logged(text).catch(() => false));
  await waitFor('cannot go on until');
  await waitFor('"type":"attempt"');
  // The second trial has asked first, so it gets the place that comes free.
  await bed.driver.run(['scancel', (await bed.queue('%i'))[0]]);
  await waitFor('given to an earlier run');
  bed.openGate();
  expect((await run.exits(0)).trials.map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
  await bed.expectNothingLeft();
});

test('running out of wall time costs no retry', async () => {
  const bed = await site();
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--slurm-time', '1', '--max-retries', '0']);
  await run.held();
  // Slurm looks at the limits every 30 s.
  for (const job of await bed.queue('%i'))
    await bed.driver.run(['scontrol', 'update', `JobId=${job}`, 'EndTime=now+2']);
  await run.waitFor('the expiries', () => run.events('failure').length === 3);
  expect(bed.driver.slurmctld.output.stderr.match(/Time limit exhausted/g)).toHaveLength(3);
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test.each([
  ['CANCEL', 'CANCEL', /SIGTERM from Slurm/],
  ['SUSPEND', 'SUSPEND,GANG', /SIGTSTP from Slurm/],
])('nor does pre-emption by %s', async (_, mode, message) => {
  const urgent = 'PartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF';
  const settings = ['PreemptType=preempt/partition_prio', `PreemptMode=${mode}`, 'SchedulerTimeSlice=5', urgent];
  const bed = await site({ settings }, 1, 3);
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, '--max-retries', '0']);
  await run.held();
  const intruder = await sleeper(bed, '--partition=urgent', '--ntasks=3');
  await run.waitFor('the pre-emptions', () => run.events('failure').length === 3);
  for (const failure of run.events('failure')) expect(failure.message).toMatch(message);
  await bed.driver.run(['scancel', intruder.trim()]);
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('losses with no round between them do end the run, with advice about Slurm', async () => {
  const bed = await site();
  const run = bed.drift({ holdAt: 1 }, [...bed.flags, '--max-retries', '0']);
  for (const attempts of [1, 2]) {
    await run.waitFor('a round under way', () => run.output.stderr.split('held').length > 2 * attempts);
    await bed.driver.run(['scancel', '--user=user']);
    await until('the loss', () => run.events('failure').length >= 3 * attempts - 2);
  }
  const { error } = await run.exits(1);
  expect(error).toMatchObject({ code: 'RETRIES_EXHAUSTED', message: expect.stringContaining('--slurm-time') });
});

test('512 evaluators take small scripts, and little of the driver’s memory', async () => {
  const bed = await site();
  const run = bed.drift({}, ['--slurm', '--evaluators', '512', '--partitions', '512', '--slurm-arg=--hold']);
  await run.waitFor('the first jobs', async () => (await bed.queue()).length >= 10);
  expect((await bed.driver.run(['scontrol', 'write', 'batch_script', '1', '-'])).length).toBeLessThan(3000);
  const { pid } = bed.driver.processes().find(({ command }) => command.includes('--evaluators'));
  expect(Number(/VmRSS:\s+(\d+)/.exec(bed.driver.read(`/proc/${pid}/status`))[1]) / 1024).toBeLessThan(200);
  run.signalGroup('SIGINT');
  await run.exits(130);
  await bed.expectNothingLeft();
});
