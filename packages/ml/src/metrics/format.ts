import type { Metrics } from '#api';
import { plural } from '../plural.js';
import { formatColumns, rounded, visible } from '../summary.js';
import { validationMetrics } from './verdict.js';
import type { Confusion, Verdict } from './verdict.js';

const MAX_CLASSES_SHOWN = 30;

/** For `imru evaluate`. */
export function formatVerdict(verdict: Omit<Verdict, 'loss'>): string {
  return formatMetrics(verdict.metrics, verdict.baseline?.metrics) + formatDetails(verdict, 'row');
}

/** The lines under a training run's summary, if it held rows out. */
export function formatHeldOut(metrics: Metrics, verdict: Verdict | undefined): string {
  const heldOut = Object.entries(metrics).filter(([name]) => name.startsWith('validation'));
  if (heldOut.length === 0) return '';
  const base = verdict?.baseline?.metrics;
  const baseline = base && validationMetrics({ loss: base.logLoss ?? base.rmse! * base.rmse!, metrics: base });
  const details = verdict ? formatDetails(verdict, 'held-out row') : '';
  return `\n${formatMetrics(Object.fromEntries(heldOut), baseline)}${details}`;
}

function formatMetrics(metrics: Metrics, baseline: Metrics = {}): string {
  const names = Object.keys(metrics).filter((name) => !name.endsWith('Std'));
  const lines = names.map((name) => {
    const spread = metrics[`${name}Std`];
    return `${name} ${rounded(metrics[name]!)}${spread === undefined ? '' : ` ± ${Number(spread.toPrecision(3))}`}`;
  });
  const width = Math.max(...lines.map(({ length }) => length));
  const beside = (line: string, value?: number) =>
    value === undefined ? line : `${line.padEnd(width)}   baseline ${rounded(value)}`;
  return lines.map((line, i) => beside(line, baseline[names[i]!])).join('\n');
}

function formatDetails({ rows, folds, baseline, confusion, unknownRows }: Omit<Verdict, 'loss'>, noun: string): string {
  const sentences = [
    plural(rows, noun) + (folds ? ` in ${folds} folds; each metric is their mean ± standard deviation.` : '.'),
    baseline && `The baseline always answers ${describeBaseline(baseline)}.`,
    unknownRows && `The model lacks the class of ${plural(unknownRows, 'row')}, counted as wrong.`,
  ];
  return `\n\n${sentences.filter(Boolean).join('\n')}${confusion ? `\n\n${formatConfusion(confusion)}` : ''}`;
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
