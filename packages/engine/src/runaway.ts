// Two guards against a job that never ends.
import type { ErrorReport, RoundEvent } from '#api/report.js';

/** For a run that has finished `rounds`, and wants another. */
export function roundLimitReached(limit: number, rounds: number): ErrorReport {
  return {
    code: 'ROUND_LIMIT',
    message: `the job had not finished by round ${limit}, its limit; check when it calls done(), or raise --round-limit`,
    resumeWith: ['--round-limit', String(2 * Math.max(limit, rounds))],
  };
}

/** Finds the first round in which each metric is NaN. */
export class NanWatch {
  private readonly warned = new Set<string>();

  warningFor({ round, metrics }: RoundEvent): string | undefined {
    const names: string[] = [];
    for (const name in metrics) if (Number.isNaN(metrics[name]) && !this.warned.has(name)) names.push(name);
    if (names.length === 0) return undefined;
    for (const name of names) this.warned.add(name);
    const what = names.length > 1 ? `the metrics ${names.join(', ')} are` : `the metric ${names.join()} is`;
    return `${what} NaN in round ${round}; a job that waits for that to converge never ends, unless --round-limit ends it`;
  }
}
