// One random search over boosted trees, in full and with `earlyStopping: halving`.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readJsonLines } from '#store/lines.js';
import { sweep } from '#workflow';
import { holds, markdownTable } from './table.js';

const [TRIALS, TREES] = [50, 200];
const DATA = fileURLToPath(new URL('../node_modules/vega-datasets/data', import.meta.url));
/** The rule's constants were chosen on other tables. */
const TASKS = [
  { file: 'birdstrikes.csv', label: 'Time of day' },
  { file: 'zipcodes.csv', label: 'latitude', columns: ['longitude', 'state'] },
];
const SPACE = {
  rate: { min: 0.02, max: 0.5, scale: 'log' },
  depth: { min: 2, max: 8, type: 'int' },
  l2: { min: 0.1, max: 100, scale: 'log' },
  rowFraction: { min: 0.5, max: 1 },
  columnFraction: { min: 0.4, max: 1 },
};

/** Its work is every round that ran, also those that a trial made before it heard that it was stopped. */
async function search({ file, ...task }, earlyStopping) {
  const params = { ...task, file: join(DATA, file), trees: TREES, validateFraction: 0.2 };
  const objective = { metric: 'validationLoss' };
  const definition = { job: 'gbt', params, objective, algorithm: 'random', space: SPACE, maxTrials: TRIALS };
  const before = performance.now();
  const { best, trials } = await sweep({ ...definition, earlyStopping }, { evaluators: 2 });
  const seconds = (performance.now() - before) / 1000;
  let rounds = 0;
  for (const { runId } of trials) {
    for await (const { value } of readJsonLines(join(process.env.IMRU_HOME, 'runs', runId, 'events.jsonl'))) {
      if (value.type === 'round') rounds++;
    }
  }
  return { best: best.value, rounds, seconds };
}

export async function reportHalving() {
  const rows = [];
  for (const task of TASKS) {
    const full = await search(task);
    const halved = await search(task, 'halving');
    const [gap, work, time] = [halved.best / full.best - 1, halved.rounds / full.rounds, halved.seconds / full.seconds];
    const shares = [`${(100 * gap).toFixed(2)}%`, ...[work, time].map((share) => `${Math.round(100 * share)}%`)];
    rows.push([task.file, full.best.toPrecision(4), ...shares, holds(gap <= 0.005 && work <= 1 / 3)]);
  }
  const titles = ['Table', 'Best loss in full>', 'Halving is worse by>', 'Its rounds>', 'Its time>', ''];
  return `${TRIALS} random trials of ${TREES} trees; halving is to come within 0.5% in a third of the rounds:\n\n${markdownTable(titles, rows)}`;
}
