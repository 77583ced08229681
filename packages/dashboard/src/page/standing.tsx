// Notices under a page's heading: how a run, a sweep or a pipeline ended, and how to go on.
import { RESUMABLE_CODES } from '#api/report.js';
import { statusUnder } from '#store/workflow/verdicts.js';
import { wayOn } from '#store/workflow/way-on.js';
import type { Overview } from '../views/views.js';
import { formatNumber, plural } from './format.js';
import { Command, Notice } from './parts.js';
import { linkTo } from './route.js';

export function verdictOf({ status, membership }: Overview): string {
  return statusUnder(membership?.trial, status);
}

export function Standing({ subject }: { subject: Overview }) {
  const { kind, status, error } = subject;
  if (verdictOf(subject) !== status) return <Verdict subject={subject} />;
  const words = wayOnOf(subject);
  const command = words && (
    <>
      To go on: <Command>{words.join(' ')}</Command>
    </>
  );
  if (status === 'failed' && error) {
    return (
      <Notice tone="bad">
        <p class="message">
          <strong>{error.code}</strong> {error.message}
        </p>
        {command && <p>{command}</p>}
      </Notice>
    );
  }
  if (status !== 'interrupted' && status !== 'cancelled') return null;
  const died = `This ${kind}’s ${kind === 'run' ? 'driver' : 'manager'} died before it ended.`;
  return (
    <Notice tone={status === 'interrupted' ? 'warn' : 'info'}>
      <p>
        <strong>{status === 'interrupted' ? died : `This ${kind} was cancelled.`}</strong> {command}
      </p>
    </Notice>
  );
}

function wayOnOf(subject: Overview): (string | number)[] | undefined {
  const { runId, error, membership } = subject;
  if (membership) return membership.wayOn;
  if (subject.kind !== 'run') return wayOn(subject);
  if (error && !RESUMABLE_CODES.includes(error.code)) return undefined;
  return ['resume', runId, ...(error?.resumeWith ?? [])];
}

function Verdict({ subject }: { subject: Overview }) {
  const { status: ended, membership } = subject;
  if (!membership?.trial) return null;
  const { number, status, metric, value, round, reason, error } = membership.trial;
  const sweep = <a href={linkTo(membership.parent, 'trials')}>{membership.parent}</a>;
  if (status === 'failed') {
    return (
      <Notice tone="bad">
        <p class="message">
          Its run {ended === 'succeeded' ? 'reached its end' : `is ${ended}`}, but sweep {sweep} counts trial {number}{' '}
          as failed: {error}.
        </p>
      </Notice>
    );
  }
  const late = subject.kind === 'run' && round !== undefined ? subject.rounds - round : 0;
  return (
    <Notice tone="info">
      <p>
        <strong>
          Trial {number} was stopped{value !== null && ` after round ${round}, at ${metric} ${formatNumber(value)}`}
        </strong>
        {reason && `: ${reason}`}. Sweep {sweep} will not take it on
        {late > 0 && `, and does not count the ${plural(late, 'round')} that ran after that`}.
      </p>
    </Notice>
  );
}
