import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '#driver';
import { createRandom } from '#engine/random.js';
import { runInProcess } from '#engine/testing.js';
import job, { Samples } from '../../examples/admm-lasso.js';
import { example, fixture, imru, scratch } from './harness.js';

const file = example('admm-lasso.ts');

test.each([2, 20, 200])('the weights meet the optimality conditions of the lasso, with lambda %d', async (lambda) => {
  const { weights, converged } = (await runInProcess(job, { params: { lambda } })).result;
  expect(converged).toBe(true);
  // At the optimum, Aᵀ(b − Ax) is λ·sign(x) where x is not 0, and within ±λ where it is.
  const correlations = weights.map(() => 0);
  for (let index = 0; index < job.partitions; index++) {
    const { a, b } = new Samples().load({}, { params: job.params, random: createRandom(0, index, 0) });
    a.forEach((row, i) => {
      const residual = row.reduce((rest, value, j) => rest - value * weights[j], b[i]);
      row.forEach((value, j) => (correlations[j] += value * residual));
    });
  }
  weights.forEach((weight, j) => {
    if (weight === 0) expect(Math.abs(correlations[j])).toBeLessThan(lambda);
    else expect(correlations[j]).toBeCloseTo(lambda * Math.sign(weight), 5);
  });
  expect(weights).toContain(0);
  expect(weights[0]).toBeGreaterThan(1);
});

test('it passes imru check to its last round', async () => {
  const { code, report } = await imru(['check', file, '--rounds', '100', '--json']);
  expect(report).toMatchObject({ status: 'passed', finished: true });
  expect(report.trials).toContain('checkpoints');
  expect(code).toBe(0);
});

test.each([1, 3])('the hash is the same on %d evaluators', async (evaluators) => {
  const { resultHash } = await run(file, { home: scratch(), evaluators, spares: 0 });
  expect(resultHash).toBe((await runInProcess(job)).resultHash);
});

test.each([2, 'update'])('and when the evaluator of task %s is killed after a checkpoint', async (task) => {
  // A converged run would forget a wrong restore, so a large rho keeps this one far from its optimum to the end.
  const params = { rho: 100_000, maxRounds: 300 };
  const home = scratch();
  const gate = join(home, 'gate');
  const attempts = [];
  const { resultHash, counts } = await run(fixture('paced-admm.js'), {
    params,
    home,
    env: { GATE: gate },
    evaluators: 2,
    checkpointIntervalMs: 100,
    onEvent(event) {
      if (event.type === 'attempt') attempts.push(event);
      if (event.type !== 'checkpoint' || event.round === 0 || existsSync(gate)) return;
      process.kill(attempts[0].placement.find(({ tasks }) => tasks.includes(task)).pid, 'SIGKILL');
      writeFileSync(gate, '');
    },
  });
  expect(counts).toMatchObject({ attempts: 2, failedEvaluators: 1 });
  expect(attempts[1].afterRound).toBeGreaterThan(0);
  const clean = await runInProcess(job, { params });
  expect(clean.result.converged).toBe(false);
  expect(resultHash).toBe(clean.resultHash);
});
