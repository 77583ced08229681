import { JobFailedError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import type { ResumeOptions, RunEvent } from '#driver';
import { Progress } from './progress.js';
import { printReport } from './report.js';
import type { ReportStyle } from './report.js';
import { reserveStdout, say } from './streams.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** npm and other wrappers pass on the signal that the terminal has sent to all: that is one Ctrl-C, not two. */
const ECHO_MS = 500;

/** The first Ctrl-C aborts the signal, and a second ends the process. */
export function cancelOnSignals(): AbortSignal {
  const controller = new AbortController();
  let cancelledAt: number | undefined;
  const cancel = (): void => {
    // Evaluators end themselves when their driver is gone.
    if (performance.now() - (cancelledAt ??= performance.now()) > ECHO_MS) process.exit(130);
    if (controller.signal.aborted) return;
    say('\ncancelling…');
    controller.abort();
  };
  for (const signal of SIGNALS) process.on(signal, cancel);
  return controller.signal;
}

/** What a command does with a run, beyond reporting it. */
export interface Sequel<Result> {
  onEvent?(event: RunEvent): void;
  /** It may return more of the style. */
  onSuccess(report: Report<Result>): Promise<ReportStyle<Result>>;
}

/** Starts a run with progress on standard error and Ctrl-C to cancel it, then prints its report. */
export async function execute<Result>(
  start: (hooks: Pick<ResumeOptions, 'signal' | 'onEvent'>) => Promise<Report<Result>>,
  style: ReportStyle<Result>,
  sequel?: Sequel<Result>,
): Promise<void> {
  reserveStdout();
  const signal = cancelOnSignals();
  const progress = new Progress();
  let started = false;
  const onEvent = (event: RunEvent): unknown => {
    started ||= event.type === 'started';
    sequel?.onEvent?.(event);
    return progress.onEvent(event);
  };
  const report = await start({ signal, onEvent })
    .catch((error: unknown) => {
      if (error instanceof JobFailedError) return error.report as Report<Result>;
      throw error;
    })
    .finally(() => progress.stop());
  // Its input may have changed since, and the report alone reads as if the work had just been done.
  if (report.status === 'succeeded' && !started) say(`${report.runId} had finished already; this is its stored result`);
  const more = report.status === 'succeeded' ? await sequel?.onSuccess(report) : undefined;
  printReport(report, { ...style, ...more });
}
