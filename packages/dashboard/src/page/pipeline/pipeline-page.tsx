import type { StoredPipeline } from '#store/workflow/read.js';
import type { Step } from '#store/workflow/records.js';
import { Frame } from '../frame.js';
import { Card, Empty } from '../parts.js';
import { linkTo } from '../route.js';
import { Status } from '../status.js';
import { RowLink, Table } from '../table.js';
import type { Column } from '../table.js';
import { FileTab, TallyCard, durationColumn } from '../workflow-parts.js';
import { Graph } from './graph.js';
import { StepDetails } from './step-details.js';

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
  const positions = new Map(steps.map(({ name }, i) => [name, i]));
  const columns: Column<Step>[] = [
    {
      title: 'Step',
      value: ({ name }) => positions.get(name),
      cell: (row) => <RowLink href={linkOf(row)}>{row.name}</RowLink>,
    },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => <Status status={status} /> },
    { title: 'Kind', value: ({ kind }) => kind },
    { title: 'After', value: ({ after }) => after.join(', ') },
    { title: 'Why it ran, or cannot', value: ({ reason, warning }) => warning ?? reason },
    durationColumn(),
  ];
  return (
    <>
      <TallyCard tally={pipeline.tally} durationMs={pipeline.durationMs} parts={steps} />
      <Card>
        <Graph runId={runId} steps={steps} chosen={step?.name} />
      </Card>
      {step && (
        <StepDetails key={`${step.name} ${step.startedAt}`} runId={runId} step={step} chosen={step.name === choice} />
      )}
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
