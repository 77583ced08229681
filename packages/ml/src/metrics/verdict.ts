import { done } from '#api';
import type { Done, Metrics } from '#api';
import type { Points, Sample } from './points.js';

export interface Confusion {
  /** The model's. */
  classes: (string | number)[];
  /** The weight of each true class (a row) that was predicted as each class (a column). */
  counts: number[][];
}

/** How a model did on some rows. In the event log, a `List` is an array. */
export interface Verdict<List = Float64Array> {
  rows: number;
  /** Present if the metrics are means over folds. */
  folds?: number;
  /** The mean log-loss or squared error. It is the same to the bit for any partitioning of the rows. */
  loss: number;
  metrics: Metrics;
  /** The metrics of the best answer that ignores the features: the classes' shares, or the mean, of these rows. */
  baseline?: { answer?: string | number; metrics: Metrics };
  confusion?: Confusion;
  /** For two classes: the ROC curve, or that of each of the first folds. */
  rocs?: Points<List>[];
  sample?: Sample<List>;
  /** How many rows have a label that is no class of the model. They count as wrong, and add to no loss or area. */
  unknownRows?: number;
}

/** What a metric of `imru evaluate` is called while training. */
export function validationName(metric: string): string {
  return metric === 'logLoss' ? 'validationLoss' : `validation${metric[0]!.toUpperCase()}${metric.slice(1)}`;
}

export function validationMetrics({ loss, metrics }: Pick<Verdict, 'loss' | 'metrics'>): Metrics {
  const named = Object.entries(metrics).map(([name, value]) => [validationName(name), value] as const);
  return { validationLoss: loss, ...Object.fromEntries(named) };
}

/** The engine logs it as the last round's `result`. In the run's own result it would change the model and its hash. */
const ROUND_RESULT = Symbol.for('imru.roundResult');

/** Ends a training run, with the verdict on its held-out rows if it has some. */
export function doneJudged<Result>(result: Result, metrics: Metrics | undefined, verdict?: Verdict): Done<Result> {
  return Object.assign(done(result, { metrics }), { [ROUND_RESULT]: verdict });
}

export function verdictIn(step: Done<unknown>): Verdict | undefined {
  return Reflect.get(step, ROUND_RESULT) as Verdict | undefined;
}
