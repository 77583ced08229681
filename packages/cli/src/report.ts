import { inspect } from 'node:util';
import { RESUMABLE_CODES, USAGE_CODES } from '#api/report.js';
import type { Counts, Report } from '#api/report.js';
import { commandLine } from '#store/command-line.js';
import { fitsInJson } from '#store/json-size.js';
import { toJson } from '#store/json.js';
import { homeOf } from '#store/run-names.js';
import { plural } from '#text';
import { print, say } from './streams.js';
import { formatThrown } from './text.js';

export interface ReportStyle<Result> {
  json?: boolean;
  /** How to show the result without `--json`. */
  formatResult?: (result: Result) => string;
}

const MAX_CAUSES_SHOWN = 12;

/** Prints how a run ended, and sets the exit code. */
export function printReport<Result>(
  report: Report<Result>,
  { json, formatResult = inspectResult }: ReportStyle<Result>,
): void {
  const { status, rounds, counts, error } = report;
  if (error) {
    say(
      status === 'cancelled' ? `cancelled after ${plural(rounds, 'round')}` : `imru: ${error.code}: ${error.message}`,
    );
    for (const cause of error.causes?.slice(-MAX_CAUSES_SHOWN) ?? []) say(`  ${cause}`);
    if (error.cause) say(formatThrown(error.cause));
    const resume = counts.attempts > 0 && resumeCommandOf(report);
    const mayBeTheCode = error.code === 'RETRIES_EXHAUSTED' && !error.resumeWith;
    if (resume) say(`${mayBeTheCode ? 'To try the same code again' : 'To go on'}: ${resume}`);
    process.exitCode = exitCodeOf(report);
  } else say(`succeeded after ${plural(rounds, 'round')}; ${formatCounts(counts)}; hash ${report.resultHash}`);

  if (json) print(toJson(withPrintableResult(report)));
  else if (!error) print(formatResult(report.result));
}

/** For a run that has stopped short. Undefined if it is gone, or a resume would only meet the same failure. */
export function resumeCommandOf({ runId, error }: Pick<Report, 'runId' | 'error'>): string | undefined {
  if (error && (error.folderLost || !RESUMABLE_CODES.includes(error.code))) return undefined;
  return commandLine(['resume', runId, ...(error?.resumeWith ?? [])], homeOf());
}

export function exitCodeOf({ status, error }: Pick<Report, 'status' | 'error'>): number {
  if (!error) return 0;
  return status === 'cancelled' ? 130 : USAGE_CODES.some((code) => code === error.code) ? 2 : 1;
}

function withPrintableResult(report: Report): object {
  // JSON has no undefined, and a reader may count on the field.
  if (fitsInJson(report.result))
    return report.status === 'succeeded' ? { ...report, result: report.result ?? null } : report;
  say(`warning: the result is too large for JSON; resume('${report.runId}') from imru/driver returns it`);
  return { ...report, result: undefined, resultOmitted: true };
}

function inspectResult(result: unknown): string {
  return typeof result === 'string' ? result : inspect(result, { depth: 6, colors: process.stdout.isTTY });
}

export function formatCounts({ attempts, failedTasks, lostTasks, failedEvaluators }: Counts): string {
  const failures = [
    [failedTasks, 'failed task'],
    [lostTasks, 'lost task'],
    [failedEvaluators, 'failed evaluator'],
  ] as const;
  const happened = failures.filter(([count]) => count > 0).map(([count, noun]) => plural(count, noun));
  return [plural(attempts, 'attempt'), ...happened].join(', ');
}
