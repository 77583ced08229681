import type { Dimension } from '#store/workflow/records.js';
import type { SweepView } from '../../views/workflow-reader.js';
import { formatValue } from '../format.js';
import { Frame } from '../frame.js';
import { Card, Facts, Values } from '../parts.js';
import { FileTab } from '../workflow-parts.js';
import { SweepOverview } from './overview.js';
import { Trials } from './trials.js';

export function SweepPage({ sweep, tab }: { sweep: SweepView; tab?: string }) {
  const tabs = [
    { name: 'overview', render: () => <SweepOverview sweep={sweep} /> },
    { name: 'trials', count: sweep.trials.length, render: () => <Trials sweep={sweep} /> },
    { name: 'details', render: () => <Details sweep={sweep} /> },
    { name: 'file', render: () => <FileTab file={sweep.file} text={sweep.text} /> },
  ];
  return <Frame subject={sweep} tabs={tabs} tab={tab} />;
}

function Details({ sweep: { job, search } }: { sweep: SweepView }) {
  const { objective, space, params } = search;
  return (
    <div class="columns">
      <Card title="Search">
        <Facts
          items={[
            ['Job', job],
            ['Objective', `${objective.direction} ${objective.metric}`],
            ['Goal', objective.goal ?? 'none'],
            ['Algorithm', search.algorithm],
            ['Most trials', search.maxTrials],
            ['Parallel trials', search.parallelTrials],
            ['Most failed trials', search.maxFailedTrials],
            ['Early stopping', search.earlyStopping ?? 'none'],
            ['Seed', search.seed],
            ['Partitions', search.partitions],
          ]}
        />
      </Card>
      <div class="stack">
        <Values title="Space" values={Object.entries(space).map(([name, dimension]) => [name, describe(dimension)])} />
        <Values title="Fixed parameters" values={Object.entries(params)} none="There are none." />
      </div>
    </div>
  );
}

function describe(dimension: Dimension): string {
  if ('values' in dimension) return `one of ${dimension.values.map(formatValue).join(', ')}`;
  const { min, max, scale, type, steps } = dimension;
  const notes = [type === 'int' && 'whole', scale === 'log' && 'log scale', steps && `${steps} steps`];
  return [`${min} to ${max}`, ...notes].filter(Boolean).join(', ');
}
