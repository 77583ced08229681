import type { ComponentChildren } from 'preact';
import type { Overview } from '../views/views.js';
import { Cancel, Delete } from './actions.js';
import { formatTime } from './format.js';
import { Empty } from './parts.js';
import { linkTo, useTitle } from './route.js';
import { embedded } from './source.js';
import { Standing, verdictOf } from './standing.js';
import { Status } from './status.js';

export interface Tab {
  name: string;
  count?: number;
  render: () => ComponentChildren;
}

interface FrameProps {
  subject: Overview;
  tabs: Tab[];
  tab?: string;
}

/** What the pages of runs, sweeps and pipelines share: the heading, cancel and delete, and the tabs. */
export function Frame({ subject, tabs, tab = tabs[0]!.name }: FrameProps) {
  const { kind, runId, job, parent, status, createdAt } = subject;
  const verdict = verdictOf(subject);
  useTitle(`${runId} (${verdict})`);
  const current = tabs.find(({ name }) => name === tab);
  return (
    <>
      <div class="heading">
        <div>
          <div class="toolbar">
            <h1>{runId}</h1>
            <Status status={verdict} />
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
      <Standing subject={subject} />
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
