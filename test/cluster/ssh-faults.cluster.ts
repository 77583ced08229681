import { expect, test } from 'vitest';
import { cleanHash, holderOf, hostsOf, testbed } from './harness.js';

const QUICK = ['--heartbeat-timeout-ms', '3000'];

test.each([5, 'update'])('the host of task %s loses power', async (task) => {
  const bed = await testbed('ssh');
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, ...QUICK]);
  const { host } = holderOf(await run.held(), task);
  await bed.network.powerOff(bed.host(host));
  bed.openGate();
  const { resultHash, counts } = await run.exits(0);
  expect(counts.lostTasks).toBeGreaterThan(0);
  expect(run.events('failure')[0].message).toContain(host);
  expect(hostsOf(run.events('attempt').at(-1).placement)).not.toContain(host);
  expect(resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('two evaluators are cut from each other, but not from the driver', async () => {
  const bed = await testbed('ssh');
  const run = bed.drift({ holdAt: 3 }, [...bed.flags, ...QUICK]);
  const placement = await run.held();
  const { host } = holderOf(placement, 'update');
  const other = hostsOf(placement).find((name) => name !== host);
  await bed.network.cut(bed.host(host), bed.host(other));
  bed.openGate();
  const { resultHash } = await run.exits(0);
  expect(run.events('failure')[0].kind).toBe('link');
  expect(resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});

test('one of three hosts is down from the start', async () => {
  const bed = await testbed('ssh');
  await bed.network.powerOff(bed.host('host2'));
  const run = bed.drift();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  expect(hostsOf(run.events('attempt').at(-1).placement)).toEqual(['host1', 'host3']);
  expect(run.events('warning')).toMatchObject([{ message: expect.stringContaining('host2') }]);
  await bed.expectNothingLeft();
});

test('evaluators end themselves when the driver loses power', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const run = bed.drift({ holdAt: 3, stubborn: true }, ['--hosts', 'host1', '--evaluators', '1', ...QUICK]);
  await run.held();
  await bed.network.powerOff(bed.driver);
  // sshd keeps the session until TCP gives up, which is its own affair.
  await bed.expectNothingLeft(/^sshd: /);
});

test('the only host is logged in to again when its connection breaks', async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const run = bed.drift({ holdAt: 3, stubborn: true }, ['--hosts', 'host1', '--evaluators', '1']);
  await run.held();
  const client = bed.driver.processes().find(({ command }) => command.startsWith('ssh '));
  await bed.driver.sh(`kill -KILL ${client.pid}`);
  await run.waitFor('the failure', () => run.events('failure').length > 0);
  bed.openGate();
  expect((await run.exits(0)).resultHash).toBe(await cleanHash());
  await bed.expectNothingLeft();
});
