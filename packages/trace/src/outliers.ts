import { NO_SUBJECT, Phase } from '#engine/spans.js';
import { isUpdateRow } from './model.js';
import type { Row, Trace, TracedSpan } from './model.js';
import { Sample } from './quantiles.js';

export interface Outlier {
  row: Row;
  span: TracedSpan;
  /** Of the spans of its kind. */
  medianMs: number;
  /** Q3 + 1.5·IQR. */
  fenceMs: number;
}

/** The outliers of one phase on one partition or, for spans of no partition, on one row. */
export interface OutlierGroup {
  worst: Outlier;
  count: number;
  /** Their time above the median. */
  excessMs: number;
}

/** A phase is other work on the update evaluator than on a mapper's. So are reading a frame, and `initialize`. */
function kindOf(row: Row, { phase, subject, round }: TracedSpan): number {
  const onUpdate = isUpdateRow(row) && phase !== Phase.map;
  const apart = subject < NO_SUBJECT || (phase === Phase.update && round === 0);
  return 4 * phase + (onUpdate ? 2 : 0) + (apart ? 1 : 0);
}

/** A span that stands for several partitions is judged by their mean. */
export const eachMs = ({ duration, count }: TracedSpan): number => duration / Math.max(1, count);

/** Among the spans that the trace has in detail, those above Q3 + 1.5·IQR of the finished ones of their kind. */
export function findOutliers({ rows }: Trace): Outlier[] {
  const samples: Sample[] = [];
  for (const row of rows) {
    for (const span of row.spans) {
      if (span.count > 0) (samples[kindOf(row, span)] ??= new Sample()).add(eachMs(span), span.count);
    }
  }
  const norms = samples.map((sample) => {
    const [q1, q3] = [sample.quantile(0.25), sample.quantile(0.75)];
    return { medianMs: sample.quantile(0.5), fenceMs: q3 + 1.5 * (q3 - q1) };
  });
  const outliers: Outlier[] = [];
  for (const row of rows) {
    for (const span of row.spans) {
      const norm = norms[kindOf(row, span)];
      if (norm && eachMs(span) > norm.fenceMs) outliers.push({ row, span, ...norm });
    }
  }
  return outliers;
}

/** The costliest first. */
export function groupOutliers(outliers: Outlier[]): OutlierGroup[] {
  const groups = new Map<string, OutlierGroup>();
  for (const outlier of outliers) {
    const { row, span, medianMs } = outlier;
    const key = span.subject >= 0 ? `${span.phase} ${span.subject}` : `${kindOf(row, span)} row ${row.index}`;
    const group = groups.get(key) ?? { worst: outlier, count: 0, excessMs: 0 };
    groups.set(key, group);
    group.count++;
    group.excessMs += span.duration - medianMs * Math.max(1, span.count);
    if (eachMs(span) > eachMs(group.worst.span)) group.worst = outlier;
  }
  return [...groups.values()].sort((a, b) => b.excessMs - a.excessMs);
}
