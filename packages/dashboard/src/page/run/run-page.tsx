import type { RunView } from '../../views/run-reader.js';
import type { Overview as Subject } from '../../views/views.js';
import { Frame } from '../frame.js';
import { Result } from '../result/result.js';
import { Timeline } from '../timeline/timeline.js';
import type { TraceView } from '../timeline/use-trace.js';
import { ConfigurationTab } from './configuration.js';
import { Failures } from './failures.js';
import { Logs } from './logs.js';
import { Overview } from './overview.js';

interface RunProps {
  run: RunView & Pick<Subject, 'membership'>;
  timeline: TraceView;
  tab?: string;
  choice?: string;
}

export function RunPage({ run, timeline, tab, choice }: RunProps) {
  const { runId, live } = run;
  const tabs = [
    { name: 'overview', render: () => <Overview run={run} trial={run.membership?.trial} /> },
    { name: 'result', render: () => <Result run={run} /> },
    { name: 'timeline', render: () => <Timeline {...timeline} live={live} /> },
    { name: 'failures', count: run.failures, render: () => <Failures run={run} /> },
    { name: 'logs', render: () => <Logs runId={runId} live={live} choice={choice} /> },
    { name: 'configuration', render: () => <ConfigurationTab runId={runId} live={live} /> },
  ];
  return <Frame subject={run} tabs={tabs} tab={tab} />;
}
