// The default boosted trees beside XGBoost's and LightGBM's, on the same splits of small real tables.
import { fileURLToPath } from 'node:url';
import { gbt } from 'imru/ml';
import { runInProcess } from 'imru/testing';
import { runPeer } from './peer.js';
import { holds, markdownTable } from './table.js';

/** How far behind the weaker peer imru may be. */
const MARGIN = { auc: 0.01, rmse: 1.02 };

async function withOurs({ train, test, ...peers }, classify) {
  const { metrics } = await runInProcess(gbt, { params: { file: train, validate: test, label: 'y' } });
  return { imru: classify ? metrics.validationAuc : metrics.validationRmse, ...peers };
}

/** The means over the splits. A margin that is passed sets the exit code. */
export async function reportTreeAccuracy() {
  const data = fileURLToPath(new URL('../node_modules/vega-datasets/data', import.meta.url));
  const { tasks } = await runPeer('accuracy', 'trees', { data, folder: process.env.IMRU_HOME });
  const lines = [];
  for (const { file, label, rows, classify, splits } of tasks) {
    const scored = [];
    for (const split of splits) scored.push(await withOurs(split, classify));
    const means = ['imru', 'xgboost', 'lightgbm'].map(
      (name) => scored.reduce((sum, own) => sum + own[name], 0) / scored.length,
    );
    const [ours, ...theirs] = means;
    const isClose = classify ? ours >= Math.min(...theirs) - MARGIN.auc : ours <= Math.max(...theirs) * MARGIN.rmse;
    const figures = means.map((mean) => Number(mean.toPrecision(4)));
    lines.push([file, label, rows, classify ? 'AUC' : 'RMSE', ...figures, holds(isClose)]);
    if (!isClose) process.exitCode = 1;
  }
  return markdownTable(['Table', 'Label', 'Rows>', 'Metric', 'imru>', 'XGBoost>', 'LightGBM>', ''], lines);
}
