import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gbt } from '#ml';
import { folderOf } from '../table-files.js';
import { referenceFile, train } from '../training.js';

const fileOf = (text) => join(folderOf({ 'table.csv': text }), 'table.csv');
const fit = (params, options = {}) => train(gbt, undefined, params, options);

test('the defaults match XGBoost and LightGBM on Adult and on housing', async ({ skip }) => {
  const linesOf = (name) =>
    readFileSync(referenceFile(`tables/${name}`, skip), 'utf8')
      .trimEnd()
      .split('\n');
  const validate = fileOf(linesOf('adult-test.csv').join('\n').replaceAll('K.', 'K'));
  const adult = await fit({ file: referenceFile('tables/adult-train.csv', skip), label: '15', validate });
  expect(adult.metrics.at(-1).validationAuc).toBeGreaterThan(0.925);

  const [header, ...rows] = linesOf('california-housing.csv');
  const part = (held) => fileOf([header, ...rows.filter((_, i) => (i % 5 === 0) === held)].join('\n'));
  const housing = await fit({ file: part(false), validate: part(true), label: 'median_house_value' });
  expect(housing.metrics.at(-1).validationRmse).toBeLessThan(47_000);
});

test('and on letters', async ({ skip }) => {
  const [header, ...rows] = readFileSync(referenceFile('tables/letter-recognition.csv', skip), 'utf8')
    .trimEnd()
    .split('\n');
  const [file, validate] = [rows.slice(0, -4000), rows.slice(-4000)].map((own) => fileOf([header, ...own].join('\n')));
  const { metrics } = await fit({ file, validate, label: 'Letter' }, { partitions: 1 });
  expect(metrics.at(-1).validationAccuracy).toBeGreaterThan(0.95);
});
