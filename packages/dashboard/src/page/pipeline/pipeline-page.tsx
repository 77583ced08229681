import type { StoredPipeline } from '#store/workflow/read.js';
import type { Step } from '#store/workflow/records.js';
import type { LogFile } from '../../views/logs.js';
import { formatTime } from '../format.js';
import { Frame } from '../frame.js';
import { LogView } from '../log-view.js';
import { Card, Empty, Facts } from '../parts.js';
import { linkTo } from '../route.js';
import { Status } from '../status.js';
import { RowLink, Table } from '../table.js';
import type { Column } from '../table.js';
import { useView } from '../use-view.js';
import { DURATION, FileTab, TallyCard } from '../workflow-parts.js';
import { Graph } from './graph.js';

interface PipelineProps {
  pipeline: StoredPipeline;
  tab?: string;
  /** A step's name. */
  choice?: string;
}

export function PipelinePage({ pipeline, tab, choice }: PipelineProps) {
  const tabs = [
    { name: 'steps', render: () => <Steps pipeline={pipeline} choice={choice} /> },
    { name: 'file', render: () => <FileTab file={pipeline.file} text={pipeline.text} /> },
  ];
  return <Frame subject={pipeline} tabs={tabs} tab={tab} />;
}

function Steps({ pipeline, choice }: PipelineProps) {
  const { runId, steps } = pipeline;
  if (steps.length === 0) return <Empty title="The pipeline has not started" />;
  const withStatus = (wanted: string) => steps.find(({ status }) => status === wanted);
  const step = steps.find(({ name }) => name === choice) ?? withStatus('failed') ?? withStatus('running');
  const linkOf = ({ name }: Step): string => linkTo(runId, 'steps', name);
  const columns: Column<Step>[] = [
    {
      title: 'Step',
      value: (row) => steps.indexOf(row),
      cell: (row) => <RowLink href={linkOf(row)}>{row.name}</RowLink>,
    },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => <Status status={status} /> },
    { title: 'Kind', value: ({ kind }) => kind },
    { title: 'After', value: ({ after }) => after.join(', ') },
    { title: 'Why it ran, or cannot', value: ({ reason }) => reason },
    DURATION,
  ];
  return (
    <>
      <TallyCard tally={pipeline.tally} durationMs={pipeline.durationMs} />
      <Card>
        <Graph runId={runId} steps={steps} chosen={step?.name} />
      </Card>
      {step && <StepDetails key={`${step.name} ${step.startedAt}`} runId={runId} step={step} />}
      <Card>
        <Table
          label="Steps"
          columns={columns}
          rows={steps}
          keyOf={({ name }) => name}
          linkOf={linkOf}
          active={step?.name}
        />
      </Card>
    </>
  );
}

function StepDetails({ runId, step }: { runId: string; step: Step }) {
  const { name, kind, status, reason, tries, startedAt, error } = step;
  const live = status === 'running';
  const logs = useView<LogFile[]>(`runs/${runId}/logs`, live ? 1000 : undefined).data;
  // Until it starts, a step's log is that of an earlier time.
  const started = status !== 'pending' && status !== 'blocked';
  const log = logs?.find((file) => started && file.name === `${name}.log` && file.bytes > 0);
  return (
    <div class="columns">
      <Card title={`Step ${name}`} aside={<Status status={status} />}>
        <Facts
          items={[
            ['Error', error && <p class="message">{error}</p>],
            [started ? 'Why it ran' : 'Why', reason],
            ['Kind', kind],
            [kind === 'sweep' ? 'Sweep' : 'Run', step.runId && <a href={linkTo(step.runId)}>{step.runId}</a>],
            ['Started', startedAt && formatTime(startedAt)],
            ['Duration', DURATION.cell(step)],
            ['Tries', tries],
          ]}
        />
      </Card>
      {log ? (
        <LogView runId={runId} name={log.name} title={log.name} live={live} />
      ) : (
        <Card title="Log">
          <p class="muted">{started ? 'The step has printed nothing.' : 'The step has not started.'}</p>
        </Card>
      )}
    </div>
  );
}
