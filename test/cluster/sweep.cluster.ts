import { expect, test } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { readWorkflow } from '#store/workflow/read.js';
import { loggedEvents } from '../functional/harness.js';
import { WORK, holderOf, jobFile, testbed } from './harness.js';

test("a sweep's trials share the slots of the hosts", async () => {
  const bed = await testbed('ssh', { hosts: 2 });
  const definition = {
    job: jobFile('drift.js'),
    params: { holdAt: 1, rounds: 2 },
    objective: { metric: 'dims' },
    algorithm: 'grid',
    space: { dims: { values: [4, 3, 2, 1] } },
    parallelTrials: 4,
  };
  bed.driver.write(`${WORK}/sweep.json`, JSON.stringify(definition));
  bed.driver.write(`${WORK}/hosts`, 'host1 slots=2\nhost2 slots=1\n');
  const sweep = bed.start(['sweep', 'sweep.json', '--hostfile', 'hosts', '--evaluators', '8', '--run-id', 's']);
  const work = bed.driver.path(WORK);
  const placements = async () => {
    const { trials } = await readWorkflow(new RunFolder(`${work}/.imru`, 's'));
    return trials.map(({ runId }) => loggedEvents(work, runId).find(({ type }) => type === 'attempt').placement);
  };
  const held = await sweep.waitFor('three trials', () =>
    placements().then(
      (all) => all.length >= 3 && all,
      () => false,
    ),
  );
  expect(held.map((placement) => holderOf(placement, 0).host).sort((a, b) => a.localeCompare(b))).toEqual([
    'host1',
    'host1',
    'host2',
  ]);
  // Each trial has one mapper process, and one for its update task.
  const evaluators = bed.hosts.map((host) =>
    host.processes().filter(({ command }) => /evaluator.*\.cjs/.test(command)),
  );
  expect(evaluators.map(({ length }) => length)).toEqual([4, 2]);
  bed.openGate();
  expect(await sweep.exits(0)).toMatchObject({ endedBy: 'grid', best: { params: { dims: 1 }, value: 1 } });
  await bed.expectNothingLeft();
});
