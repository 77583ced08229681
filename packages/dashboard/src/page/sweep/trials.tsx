import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SweepView, TrialView } from '../../views/workflow-reader.js';
import { formatNumber, formatValue } from '../format.js';
import { Card, Empty } from '../parts.js';
import { linkTo } from '../route.js';
import { request } from '../source.js';
import { Status } from '../status.js';
import { RowLink, Table } from '../table.js';
import type { Column } from '../table.js';
import { DURATION } from '../workflow-parts.js';
import { Parallel } from './parallel.js';
import { formatChoice } from './trial-values.js';

export function Trials({ sweep }: { sweep: SweepView }) {
  const [active, setActive] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => reveal(list.current?.querySelector('tr.active:not(:hover, :focus)')), [active]);
  if (sweep.trials.length === 0) return <Empty title="No trial has started" />;
  return (
    <>
      <Parallel sweep={sweep} active={active} onActive={setActive} />
      <Card title="Trials" aside={<Export runId={sweep.runId} />}>
        <div ref={list} class="trials">
          <Table
            label="Trials"
            columns={columnsOf(sweep)}
            rows={sweep.trials}
            keyOf={({ runId }) => runId}
            linkOf={({ runId }) => linkTo(runId)}
            order={{ column: 2, descending: sweep.search.objective.direction === 'maximize' }}
            active={active}
            onActive={setActive}
          />
        </div>
      </Card>
    </>
  );
}

/** Scrolls the table alone: moving the page would take the plot from under the pointer. */
function reveal(row: Element | null | undefined): void {
  const box = row?.closest('.table');
  if (row && box)
    box.scrollTop += row.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
}

function columnsOf({ search, trials, best }: SweepView): Column<TrialView>[] {
  const params = Object.entries(search.space).map(([name, dimension]): Column<TrialView> => ({
    title: name,
    value: ({ params: { [name]: value } }) => (typeof value === 'number' ? value : formatValue(value)),
    cell: (trial) => formatChoice(trial.params[name]),
    numeric: !('values' in dimension) || dimension.values.every((value) => typeof value === 'number'),
  }));
  const errors: Column<TrialView> = {
    title: 'Error',
    value: ({ error }) => error,
    cell: ({ error }) => <span title={error}>{error}</span>,
  };
  return [
    {
      title: 'Trial',
      value: ({ number }) => number,
      cell: ({ number, runId }) => (
        <>
          <RowLink href={linkTo(runId)}>{number}</RowLink> {number === best?.number && <span class="count">best</span>}
        </>
      ),
    },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => <Status status={status} /> },
    {
      title: search.objective.metric,
      value: ({ value }) => (value === null ? undefined : Number(value)),
      cell: ({ value }) => value !== null && formatNumber(value, 6),
      numeric: true,
    },
    ...params,
    DURATION,
    ...(trials.some(({ error }) => error) ? [errors] : []),
  ];
}

function Export({ runId }: { runId: string }) {
  const [error, setError] = useState<string>();
  const save = async (): Promise<void> => {
    const { csv } = await request<{ csv: string }>(`runs/${runId}/csv`);
    const href = URL.createObjectURL(new Blob([csv], { type: 'text/csv' }));
    Object.assign(document.createElement('a'), { href, download: `${runId}.csv` }).click();
    URL.revokeObjectURL(href);
    setError(undefined);
  };
  return (
    <div class="toolbar chart-controls">
      <span role="alert">{error}</span>
      <button onClick={() => void save().catch(({ message }: Error) => setError(message))}>Export CSV</button>
    </div>
  );
}
