import type { RunView } from '../../views/run-reader.js';
import { Frame } from '../frame.js';
import { Timeline } from '../timeline/timeline.js';
import { ConfigurationTab } from './configuration.js';
import { Failures } from './failures.js';
import { Logs } from './logs.js';
import { Overview } from './overview.js';

export function RunPage({ run, tab, choice }: { run: RunView; tab?: string; choice?: string }) {
  const { runId, status } = run;
  const live = status === 'running';
  const tabs = [
    { name: 'overview', render: () => <Overview run={run} /> },
    { name: 'timeline', render: () => <Timeline runId={runId} live={live} /> },
    { name: 'failures', count: run.failures, render: () => <Failures run={run} /> },
    { name: 'logs', render: () => <Logs runId={runId} live={live} choice={choice} /> },
    { name: 'configuration', render: () => <ConfigurationTab runId={runId} /> },
  ];
  return <Frame subject={run} tabs={tabs} tab={tab} />;
}
