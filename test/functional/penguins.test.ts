import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { example, imru, root, scratch } from './harness.js';

test('the penguins example goes from raw measurements, through a sweep, to predictions', async () => {
  const cwd = scratch();
  const folder = join(cwd, 'examples/penguins');
  cpSync(example('penguins'), folder, { recursive: true, filter: (path) => basename(path) !== 'out' });
  for (const name of ['node_modules', 'packages']) symlinkSync(join(root, name), join(cwd, name));
  const { code, stderr } = await imru(['pipeline', 'examples/penguins/pipeline.yaml', '--evaluators', '2'], { cwd });
  expect(code, stderr).toBe(0);

  const read = (name) => readFileSync(join(folder, 'out', name), 'utf8');
  const firstColumn = (name) => read(name).match(/^\w+/gm).slice(1);
  const [truth, predicted] = [firstColumn('new.csv'), firstColumn('predictions.csv')];
  expect(predicted).toHaveLength(68);
  expect(predicted.filter((species, i) => species === truth[i]).length).toBeGreaterThan(64);
  expect(JSON.parse(read('sweep.json')).best.params).toEqual({ l2: 1 });
});
