import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standstill } from '../functional/watched-run.js';
import { testbed } from './harness.js';
import { CHECKOUT } from './rig/index.js';

const LINES = 400;

test("a remote evaluator's lines wait for a stopped driver, and none is lost", async () => {
  const bed = await testbed('ssh', { hosts: 1 });
  const [host] = bed.hosts;
  host.write('/tmp/tally', '');
  const tally = host.path('/tmp/tally');
  chmodSync(tally, 0o666);
  const job = join(CHECKOUT, 'test/functional/jobs/chatter.js');
  const run = bed.start(['run', job, '--set', `lines=${LINES}`, '--set', 'tally=/tmp/tally', '--hosts', 'host1']);
  await run.waitFor('a line', () => statSync(tally).size);
  const { pid } = bed.driver.processes().find(({ command }) => /imru\.js run .*chatter/.test(command));
  // The pid is that of the driver's own namespace.
  const signal = (name: string) => bed.driver.run(['sh', '-c', `kill -${name} ${pid}`]);
  await signal('STOP');
  const most = statSync(tally).size + 20;
  expect(most).toBeLessThan(LINES);
  expect(await standstill(tally, most)).toBeLessThanOrEqual(most);
  await signal('CONT');
  // nsenter stops when its child does.
  run.child.kill('SIGCONT');
  expect((await run.exits(0)).counts.attempts).toBe(1);
  expect(run.output.stderr.match(/^\[partition 0\] \d+/gm)).toHaveLength(LINES);
});
