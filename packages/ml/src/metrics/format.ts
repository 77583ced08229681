import type { Metrics } from '#api';
import { plural, visible } from '#text';
import { formatColumns, rounded } from '../summary.js';
import { validationMetrics } from './verdict.js';
import type { Confusion, Verdict } from './verdict.js';

const MAX_CLASSES_SHOWN = 30;

type Judged = Omit<Verdict<unknown>, 'loss'>;

/** A metric of the model, beside the baseline's. */
export interface Comparison {
  name: string;
  value: number;
  /** The standard deviation over folds. */
  spread?: number;
  baseline?: number;
}

/** For `imru evaluate`. */
export function formatVerdict(verdict: Judged): string {
  return formatMetrics(compare(verdict.metrics, verdict.baseline?.metrics)) + formatDetails(verdict, 'row');
}

/** The lines under a training run's summary, if it held rows out. */
export function formatHeldOut(metrics: Metrics, verdict: Judged | undefined): string {
  const compared = compareHeldOut(metrics, verdict);
  if (compared.length === 0) return '';
  return `\n${formatMetrics(compared)}${verdict ? formatDetails(verdict, 'held-out row') : ''}`;
}

/** Those of a training run's metrics that are of held-out rows. */
export function compareHeldOut(metrics: Metrics, verdict: Judged | undefined): Comparison[] {
  const heldOut = Object.entries(metrics).filter(([name]) => name.startsWith('validation'));
  const base = verdict?.baseline?.metrics;
  const baseline = base && validationMetrics({ loss: base.logLoss ?? base.rmse! * base.rmse!, metrics: base });
  return compare(Object.fromEntries(heldOut), baseline);
}

function compare(metrics: Metrics, baseline: Metrics = {}): Comparison[] {
  return Object.entries(metrics)
    .filter(([name]) => !name.endsWith('Std'))
    .map(([name, value]) => ({ name, value, spread: metrics[`${name}Std`], baseline: baseline[name] }));
}

function formatMetrics(compared: Comparison[]): string {
  const lines = compared.map(
    ({ name, value, spread }) =>
      `${name} ${rounded(value)}${spread === undefined ? '' : ` ± ${Number(spread.toPrecision(3))}`}`,
  );
  const width = Math.max(...lines.map(({ length }) => length));
  const beside = (line: string, value?: number) =>
    value === undefined ? line : `${line.padEnd(width)}   baseline ${rounded(value)}`;
  return lines.map((line, i) => beside(line, compared[i]!.baseline)).join('\n');
}

export function describeVerdict({ rows, folds, baseline, unknownRows }: Judged, noun: string): string[] {
  return [
    plural(rows, noun) + (folds ? ` in ${folds} folds; each metric is their mean ± standard deviation.` : '.'),
    ...(baseline ? [`The baseline always answers ${describeBaseline(baseline)}.`] : []),
    ...(unknownRows ? [`The model lacks the class of ${plural(unknownRows, 'row')}, counted as wrong.`] : []),
  ];
}

function formatDetails(verdict: Judged, noun: string): string {
  const table = verdict.confusion ? `\n\n${formatConfusion(verdict.confusion)}` : '';
  return `\n\n${describeVerdict(verdict, noun).join('\n')}${table}`;
}

function describeBaseline({ answer, metrics }: NonNullable<Verdict['baseline']>): string {
  const isClass = 'accuracy' in metrics;
  const what = isClass ? 'their commonest class' : 'their mean';
  return answer === undefined
    ? what
    : `${what}, ${isClass ? visible(JSON.stringify(answer)) : rounded(Number(answer))}`;
}

function formatConfusion({ classes, counts }: Confusion): string {
  if (classes.length > MAX_CLASSES_SHOWN) return '`imru evaluate --json` gives the confusion table.';
  const names = classes.map(String);
  return formatColumns([['true \\ predicted', ...names], ...counts.map((row, k) => [names[k]!, ...row])]);
}
