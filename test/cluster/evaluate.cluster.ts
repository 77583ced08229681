import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '#engine/testing.js';
import { evaluate, gbt, saveModel } from '#ml';
import { scratch } from '../functional/harness.js';
import { WORK, testbed } from './harness.js';

test.each(['ssh', 'slurm'] as const)('%s hosts judge a model and rows that only the driver has', async (runtime) => {
  const [file, model] = ['rows.csv', 'model.json'].map((name) => join(scratch(), name));
  const rows = Array.from({ length: 2000 }, (_, i) => `${i % 89},town ${i % 7},${(i % 89) + (i % 31) > 60}\n`);
  writeFileSync(file, `x,town,late\n${rows.join('')}`);
  const { result } = await runInProcess(gbt, { params: { file, label: 'late', trees: 5 } });
  await saveModel(model, { kind: 'gbt', result });
  const clean = await runInProcess(evaluate, { params: { model, file, label: 'late' }, partitions: 4 });

  const bed = await testbed(runtime, { hosts: 2 });
  bed.driver.write(`${WORK}/rows.csv`, readFileSync(file, 'utf8'));
  bed.driver.write(`${WORK}/model.json`, readFileSync(model, 'utf8'));
  const flags = runtime === 'ssh' ? ['--hosts', 'host1,host2', '--evaluators', '2'] : bed.flags;
  const run = bed.start(['evaluate', 'model.json', 'rows.csv', '--label', 'late', '--partitions', '4', ...flags]);
  expect(await run.exits(0)).toEqual(clean.result);
  await bed.expectNothingLeft();
});
