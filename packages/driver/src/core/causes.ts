import type { ErrorReport, TaskId, ThrownError } from '#api/report.js';
import { taskName } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import type { FailureEvent } from '#store/events.js';
import { plural } from '#text';
import { NETWORK_ADVICE, adviceOnLoss, adviceOnThrow } from './advice.js';
import type { Advice } from './advice.js';
import { tasksOf } from './pool.js';
import type { Member } from './pool.js';
import type { CoreConfig, Eviction, Exit } from './types.js';

/** One thing that went wrong, told as `what (why)`, with what to try if it keeps happening. */
export interface Cause extends Advice {
  kind: FailureEvent['kind'];
  what: string;
  why: string;
  task?: TaskId;
  evaluator?: number;
  error?: ThrownError;
  /** Whether it is not the job's fault: a scheduler took the evaluator back, or the driver killed it for being slow to stop. */
  excused?: boolean;
  /** Whether a scheduler took the evaluator back, as in a pre-emption. */
  reclaimed?: boolean;
  outOfMemory?: boolean;
}

export function describeCause({ what, why }: Cause): string {
  return `${what} (${why})`;
}

const hostOf = (member: Member): string => member.hello?.host ?? 'its host';

export function taskCause(member: Member, task: TaskId, { thrown, fatal }: Failure): Cause {
  // For an error of imru's own, the code says more than the class's name.
  const why = `${(thrown.name === 'CodedError' && fatal) || thrown.name}: ${thrown.message}, on ${hostOf(member)}`;
  const advice = adviceOnThrow(thrown.message);
  return { kind: 'task', what: `${taskName(task)} threw`, why, advice, task, evaluator: member.id, error: thrown };
}

/** Whether the driver killed the evaluator for being slow to stop or to dispose, which even a healthy job may be. */
export function isSlow(exit: Exit | Eviction): boolean {
  return 'evicted' in exit && (exit.evicted === 'unstopped' || exit.evicted === 'undisposed');
}

/** Blames the task that was running, unless the loss came from outside it, as with a lost host or a pre-emption. */
export function evaluatorCause(member: Member, exit: Exit | Eviction, config: CoreConfig): Cause {
  const evicted = 'evicted' in exit ? exit.evicted : undefined;
  const hung = evicted === 'hung' || isSlow(exit);
  const blameless = exit.withHost || exit.reclaimed || (evicted !== undefined && !hung);
  const task = blameless ? undefined : member.running;
  const culprit = task === undefined ? undefined : `${taskName(task)} ${evicted ? 'hung' : 'killed its evaluator'}`;
  return {
    kind: 'evaluator',
    what: culprit ?? `${describeMember(member)} ${member.online ? 'was lost' : 'did not start'}`,
    why: `${exit.reason} on ${hostOf(member)}${exit.detail ? `: ${exit.detail}` : ''}`,
    ...adviceOnLoss(member, exit, config),
    task,
    evaluator: member.id,
    excused: exit.reclaimed || isSlow(exit),
    reclaimed: exit.reclaimed,
    outOfMemory: exit.outOfMemory,
  };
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
  return {
    kind: 'link',
    what,
    why: `from ${hostOf(from)} to ${hostOf(to)}`,
    advice: NETWORK_ADVICE,
    evaluator: from.id,
  };
}

export function timeoutCause(what: string, limitMs: number): Cause {
  return { kind: 'timeout', what: `${what} timed out`, why: `after ${limitMs} ms`, advice: 'raise --round-timeout-ms' };
}

/**
 * The error of a run that gives up. Its message names the cause that was seen in the most attempts, or with `forMemory`
 * the lack of memory. Its `causes` list them all.
 */
export function exhausted(attempts: { attempt: number; causes: Cause[] }[], forMemory: boolean): ErrorReport {
  const seen = new Map<string, { cause: Cause; attempts: Set<number> }>();
  for (const { attempt, causes } of attempts) {
    // A time-out says less than the task that was then found hung.
    const telling = causes.filter(({ kind }) => kind !== 'timeout');
    for (const cause of telling.length > 0 ? telling : causes) {
      if (forMemory && !cause.outOfMemory) continue;
      // Memory may run out in another partition's map each time, so all such causes count as one.
      const key = cause.outOfMemory ? 'out of memory' : cause.what;
      seen.set(key, { cause, attempts: (seen.get(key)?.attempts ?? new Set<number>()).add(attempt) });
    }
  }
  const commonest = [...seen.values()].reduce((best, other) =>
    other.attempts.size > best.attempts.size ? other : best,
  );
  const { what, why, advice, error, resumeWith } = commonest.cause;
  const share = `${commonest.attempts.size} of ${plural(attempts.length, 'attempt')}`;
  const causes = attempts.flatMap(({ attempt, causes }) =>
    causes.map((it) => `attempt ${attempt}: ${describeCause(it)}`),
  );
  return {
    code: 'RETRIES_EXHAUSTED',
    message: `${what} in ${share} (${why}); ${advice}`,
    causes,
    ...(error && { cause: error }),
    ...(resumeWith && { resumeWith }),
  };
}
