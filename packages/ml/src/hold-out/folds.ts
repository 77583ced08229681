import { sum } from '#api';
import type { Logger, Metrics } from '#api';
import { mergeSamples } from '../metrics/points.js';
import type { Confusion, Verdict } from '../metrics/verdict.js';

const MAX_CURVES = 10;

/** How a fold's fit ended. */
export interface FoldScore {
  metrics: Metrics | undefined;
  verdict: Verdict | undefined;
}

/** Each held-out metric becomes its mean over the folds, and `NAMEStd` its standard deviation. */
export function summarizeFolds(scores: readonly FoldScore[], logger: Logger): FoldScore {
  const metrics: Metrics = {};
  for (const [name, values] of byName(scores.map((score) => score.metrics))) {
    if (!name.startsWith('validation')) continue;
    const mean = meanOf(values);
    metrics[name] = mean;
    metrics[`${name}Std`] = Math.sqrt(meanOf(values.map((value) => (value - mean) * (value - mean))));
    if (values.length === scores.length) continue;
    logger.warn(
      `${name} is of ${values.length} of the ${scores.length} folds, as the others hold one class; use fewer`,
    );
  }
  const verdicts = scores.flatMap(({ verdict }) => verdict ?? []);
  return { metrics, verdict: verdicts.length > 0 ? joinVerdicts(verdicts) : undefined };
}

function joinVerdicts(verdicts: readonly Verdict[]): Verdict {
  const meansOf = (all: (Metrics | undefined)[]) =>
    Object.fromEntries([...byName(all)].map(([name, values]) => [name, meanOf(values)]));
  const totalOf = (count: (verdict: Verdict) => number) => verdicts.reduce((total, one) => total + count(one), 0);
  const rocs = verdicts.flatMap((verdict) => verdict.rocs ?? []).slice(0, MAX_CURVES);
  return {
    folds: verdicts.length,
    rows: totalOf(({ rows }) => rows),
    loss: meanOf(verdicts.map(({ loss }) => loss)),
    metrics: meansOf(verdicts.map(({ metrics }) => metrics)),
    baseline: { metrics: meansOf(verdicts.map(({ baseline }) => baseline?.metrics)) },
    confusion: verdicts.map(({ confusion }) => confusion).reduce(addConfusions),
    rocs: rocs.length > 0 ? rocs : undefined,
    sample: verdicts.map(({ sample }) => sample).reduce((left, right) => left && right && mergeSamples(left, right)),
    unknownRows: totalOf(({ unknownRows = 0 }) => unknownRows) || undefined,
  };
}

/** There is no one table if a rare class was missing from some fold's model. */
function addConfusions(left: Confusion | undefined, right: Confusion | undefined): Confusion | undefined {
  if (!left || !right || JSON.stringify(left.classes) !== JSON.stringify(right.classes)) return undefined;
  return { classes: left.classes, counts: sum(left.counts, right.counts) };
}

function byName(all: readonly (Metrics | undefined)[]): Map<string, number[]> {
  const lists = new Map<string, number[]>();
  for (const [name, value] of all.flatMap((metrics) => Object.entries(metrics ?? {}))) {
    lists.set(name, [...(lists.get(name) ?? []), value]);
  }
  return lists;
}

function meanOf(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}
