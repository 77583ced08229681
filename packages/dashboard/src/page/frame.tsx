import type { ComponentChildren } from 'preact';
import { RESUMABLE_CODES } from '#api/report.js';
import { Action } from './action.js';
import { formatTime } from './format.js';
import { Command, Empty, Notice } from './parts.js';
import { linkTo, useTitle } from './route.js';
import { embedded, request } from './source.js';
import { Status } from './status.js';

export interface Subject {
  kind: string;
  runId: string;
  job: string;
  parent?: string;
  error?: { code: string; message: string };
  status: string;
  createdAt: number;
}

export interface Tab {
  name: string;
  count?: number;
  render: () => ComponentChildren;
}

interface FrameProps {
  subject: Subject;
  tabs: Tab[];
  tab?: string;
}

/** What the pages of runs, sweeps and pipelines share: the heading, cancel and delete, and the tabs. */
export function Frame({ subject, tabs, tab = tabs[0]!.name }: FrameProps) {
  const { kind, runId, job, parent, status, createdAt, error } = subject;
  useTitle(`${runId} (${status})`);
  const current = tabs.find(({ name }) => name === tab);
  return (
    <>
      <div class="heading">
        <div>
          <div class="toolbar">
            <h1>{runId}</h1>
            <Status status={status} />
          </div>
          <p class="muted">
            {kind !== 'run' && `${kind} · `}
            {job} · started {formatTime(createdAt)}
            {parent && (
              <>
                {' '}
                · part of <a href={linkTo(parent)}>{parent}</a>
              </>
            )}
          </p>
        </div>
        {!embedded && (status === 'running' ? <Cancel {...subject} /> : <Delete {...subject} />)}
      </div>
      <Resume subject={subject} />
      {status === 'failed' && error && (
        <Notice tone="bad">
          <p class="message">
            <strong>{error.code}</strong> {error.message}
          </p>
          {!parent && (kind === 'pipeline' || RESUMABLE_CODES.some((code) => code === error.code)) && (
            <p>
              To go on: <Command>resume {runId}</Command>
            </p>
          )}
        </Notice>
      )}
      <nav class="tabs" aria-label="Tabs">
        {tabs.map(({ name, count }) => (
          <a key={name} href={linkTo(runId, name)} aria-current={name === tab ? 'page' : undefined}>
            {name[0]!.toUpperCase() + name.slice(1)}
            {count ? <span class="count">{count}</span> : null}
          </a>
        ))}
      </nav>
      <div key={tab} class="stack">
        {current ? current.render() : <Empty title={`A ${kind} has no such tab`} />}
      </div>
    </>
  );
}

/** How to go on with what has stopped short. */
function Resume({ subject: { kind, runId, parent, status } }: { subject: Subject }) {
  // A sweep stops its hopeless trials by cancelling them.
  if (status === 'cancelled' && parent) return null;
  if (status !== 'interrupted' && status !== 'cancelled') return null;
  const died = `This ${kind}’s ${kind === 'run' ? 'driver' : 'manager'} died before it ended.`;
  return (
    <Notice tone={status === 'interrupted' ? 'warn' : 'info'}>
      <p>
        <strong>{status === 'interrupted' ? died : `This ${kind} was cancelled.`}</strong> To go on:{' '}
        <Command>resume {parent ?? runId}</Command>
      </p>
    </Notice>
  );
}

function Cancel({ kind, runId }: Subject) {
  return (
    <Action
      label="Cancel…"
      question={`Cancel ${runId}?`}
      consequence={`The ${kind} stops, and can be resumed later.`}
      yes={`Cancel the ${kind}`}
      no="Let it run"
      act={() => request(`runs/${runId}/cancel`, 'POST')}
    />
  );
}

export function Delete({ kind, runId }: Pick<Subject, 'kind' | 'runId'>) {
  const remove = async (): Promise<void> => {
    await request(`runs/${runId}`, 'DELETE');
    location.replace('#/');
  };
  return (
    <Action
      label="Delete…"
      question={`Delete ${runId}?`}
      consequence={`Its ${kind === 'run' ? 'result, checkpoints' : 'runs'} and logs are removed from the store. This cannot be undone.`}
      yes={`Delete the ${kind}`}
      no="Keep it"
      act={remove}
    />
  );
}
