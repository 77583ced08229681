import { JobFailedError } from '#api/errors.js';
import type { ErrorCode, ErrorReport } from '#api/report.js';
import { refusal } from '#engine/failure.js';
import type { PipelineReport, SweepReport } from './types.js';

/** A sweep or a pipeline that was refused, failed or was cancelled. */
export class WorkflowFailedError extends Error {
  override readonly name = 'WorkflowFailedError';
  readonly code: ErrorCode;

  constructor(readonly report: SweepReport | PipelineReport) {
    super(report.error?.message);
    this.code = report.error?.code ?? 'INTERNAL';
  }
}

export interface Failed {
  status: 'failed' | 'cancelled';
  error: ErrorReport;
}

export function failureOf(thrown: unknown): Failed {
  // The file system's errors are the manager's own: a job's come wrapped in a report.
  if (thrown instanceof Error && 'syscall' in thrown) {
    return { status: 'failed', error: { code: 'STORE_FAILED', message: thrown.message } };
  }
  const error = (thrown instanceof JobFailedError ? thrown : refusal('', thrown)).report.error!;
  return { status: error.code === 'CANCELLED' ? 'cancelled' : 'failed', error };
}

export function unlessFailed<R extends SweepReport | PipelineReport>(report: R): R {
  if (report.status !== 'succeeded') throw new WorkflowFailedError(report);
  return report;
}
