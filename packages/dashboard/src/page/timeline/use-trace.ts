import { useMemo } from 'preact/hooks';
import { detailedRounds } from '#trace/critical-path.js';
import { decodeTrace } from '#trace/decode.js';
import type { Trace } from '#trace/model.js';
import { findOutliers } from '#trace/outliers.js';
import type { Outlier } from '#trace/outliers.js';
import { summarizeTrace } from '#trace/summary.js';
import type { TraceSummary } from '#trace/summary.js';
import type { TimelineView } from '../../timeline/view.js';
import { useView } from '../use-view.js';

const POLL_MS = 1500;

/** All that does not depend on what is shown. */
export interface Analysis {
  trace: Trace;
  summary: TraceSummary;
  outliers: Outlier[];
  /** Those with a critical path. */
  rounds: number[];
}

export interface TraceView {
  /** Whether the file has been read. A run with no trace then has no analysis. */
  read: boolean;
  analysis?: Analysis;
  error?: string;
}

/** Reads and analyses the trace of a run, if given one. */
export function useTrace(runId: string | undefined, live: boolean): TraceView {
  const { data, error } = useView<TimelineView>(runId && `runs/${runId}/timeline`, live ? POLL_MS : undefined);
  return useMemo(() => data && analyse(data.base64), [data?.base64]) ?? { read: false, error };
}

function analyse(base64: string): TraceView {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  try {
    const trace = decodeTrace(bytes);
    if (!trace) return { read: true };
    const [summary, outliers, rounds] = [summarizeTrace(trace), findOutliers(trace), detailedRounds(trace)];
    return { read: true, analysis: { trace, summary, outliers, rounds } };
  } catch (error) {
    return { read: false, error: (error as Error).message };
  }
}
