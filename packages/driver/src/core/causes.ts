import type { ErrorReport, TaskId, ThrownError } from '#api/report.js';
import { taskName } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import type { FailureEvent } from '#store/events.js';
import { tasksOf } from './pool.js';
import type { Member } from './pool.js';
import type { Exit } from './types.js';

/** One thing that went wrong, told as `what (why)`, with what to try if it keeps happening. */
export interface Cause {
  kind: FailureEvent['kind'];
  what: string;
  why: string;
  advice: string;
  task?: TaskId;
  evaluator?: number;
  error?: ThrownError;
  reclaimed?: boolean;
}

/** Why the driver gave up on an evaluator that had not exited. */
export type Eviction = Exit & { evicted: 'silent' | 'hung' | 'cut-off' | 'broken' };

export function describeCause({ what, why }: Cause): string {
  return `${what} (${why})`;
}

const hostOf = (member: Member): string => member.hello?.host ?? 'its host';

export function taskCause(member: Member, task: TaskId, { thrown, fatal }: Failure): Cause {
  const why = `${(thrown.name === 'CodedError' && fatal) || thrown.name}: ${thrown.message}, on ${hostOf(member)}`;
  const advice = 'mend the cause, or raise --max-retries if it passes';
  return { kind: 'task', what: `${taskName(task)} threw`, why, advice, task, evaluator: member.id, error: thrown };
}

export function evaluatorCause(member: Member, exit: Exit | Eviction): Cause {
  const evicted = 'evicted' in exit ? exit.evicted : undefined;
  const blameless = exit.withHost || exit.reclaimed || (evicted !== undefined && evicted !== 'hung');
  const task = blameless ? undefined : member.running;
  const culprit = task === undefined ? undefined : `${taskName(task)} ${evicted ? 'hung' : 'killed its evaluator'}`;
  return {
    kind: 'evaluator',
    what: culprit ?? `${describeMember(member)} ${member.online ? 'was lost' : 'did not start'}`,
    why: `${exit.reason} on ${hostOf(member)}${exit.detail ? `: ${exit.detail}` : ''}`,
    advice: adviceFor(exit, evicted),
    task,
    evaluator: member.id,
    reclaimed: exit.reclaimed,
  };
}

function adviceFor(exit: Exit, evicted?: Eviction['evicted']): string {
  if (exit.outOfMemory) return 'raise --memory-mb or --partitions';
  if (exit.advice) return exit.advice;
  if (exit.reason.startsWith('uncaught '))
    return 'await every promise that a task starts, or handle its errors; `imru logs` has the stack';
  if (evicted === 'hung') return 'look for an endless loop, or raise --round-timeout-ms';
  if (evicted === 'broken') return "mend what the top level of the job's module needs";
  if (evicted === 'silent') return 'check the host, or raise --heartbeat-timeout-ms';
  if (evicted === 'cut-off') return 'check the network and firewalls between the hosts';
  return 'look for process.exit() or a crash in `imru logs`; if the system ran out of memory, use more hosts or less data';
}

export function describeMember({ slot, id }: Member): string {
  if (!slot) return `spare evaluator ${id}`;
  const tasks = tasksOf(slot);
  if (tasks.length === 0) return `evaluator ${id}`;
  if (tasks.length === 1) return `the evaluator of ${taskName(tasks[0]!)}`;
  const { partitions } = slot;
  const adjacent = partitions.at(-1)! - partitions[0]! === partitions.length - 1;
  const listed = `${partitions.slice(0, 8).join(', ')}${partitions.length > 8 ? ', …' : ''}`;
  return `the evaluator of partitions ${adjacent ? `${partitions[0]}–${partitions.at(-1)}` : listed}`;
}

export function linkCause(from: Member, to: Member): Cause {
  const what = `${describeMember(from)} lost its link to ${describeMember(to)}`;
  const advice = 'check the network and firewalls between the hosts';
  return { kind: 'link', what, why: `from ${hostOf(from)} to ${hostOf(to)}`, advice, evaluator: from.id };
}

export function timeoutCause(what: string, limitMs: number): Cause {
  return { kind: 'timeout', what: `${what} timed out`, why: `after ${limitMs} ms`, advice: 'raise --round-timeout-ms' };
}

/** Leads with the commonest cause, and lists them all. */
export function exhausted(attempts: { attempt: number; causes: Cause[] }[]): ErrorReport {
  const seen = new Map<string, { cause: Cause; attempts: Set<number> }>();
  for (const { attempt, causes } of attempts) {
    // A time-out says less than the task that was then found hung.
    const telling = causes.filter(({ kind }) => kind !== 'timeout');
    for (const cause of telling.length > 0 ? telling : causes) {
      seen.set(cause.what, { cause, attempts: (seen.get(cause.what)?.attempts ?? new Set<number>()).add(attempt) });
    }
  }
  const commonest = [...seen.values()].reduce((best, other) =>
    other.attempts.size > best.attempts.size ? other : best,
  );
  const { what, why, advice, error } = commonest.cause;
  const share = `${commonest.attempts.size} of ${attempts.length} attempt${attempts.length > 1 ? 's' : ''}`;
  const causes = attempts.flatMap(({ attempt, causes }) =>
    causes.map((it) => `attempt ${attempt}: ${describeCause(it)}`),
  );
  return {
    code: 'RETRIES_EXHAUSTED',
    message: `${what} in ${share} (${why}); ${advice}`,
    causes,
    ...(error && { cause: error }),
  };
}
