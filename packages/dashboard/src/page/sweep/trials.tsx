import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Cell } from '#store/comparison.js';
import type { SweepView, TrialView } from '../../views/workflow-reader.js';
import { Filter, useFiltered } from '../filter.js';
import { formatNumber, formatValue } from '../format.js';
import { Card, Empty } from '../parts.js';
import { linkTo } from '../route.js';
import { request } from '../source.js';
import { Status } from '../status.js';
import { RowLink, Table } from '../table.js';
import type { Column } from '../table.js';
import { durationColumn } from '../workflow-parts.js';
import { Parallel } from './parallel.js';
import { formatChoice } from './trial-values.js';

export function Trials({ sweep }: { sweep: SweepView }) {
  const [active, setActive] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => reveal(list.current?.querySelector('tr.active:not(:hover, :focus)')), [active]);
  const rows = useFiltered(sweep.trials, ({ runId, status, error, params, value }) => ({
    texts: [runId, status, error],
    cells: [
      [sweep.search.objective.metric, value ?? undefined],
      ...Object.keys(params).map((name): [string, Cell] => [name, choiceCell(params[name])]),
    ],
  }));
  if (sweep.trials.length === 0) return <Empty title="No trial has started" />;
  return (
    <>
      <Parallel sweep={sweep} active={active} onActive={setActive} />
      <Card
        title="Trials"
        aside={
          <div class="toolbar trial-tools">
            <Filter label="Filter by status, parameter or value" />
            <Export runId={sweep.runId} />
          </div>
        }
      >
        <div ref={list} class="trials">
          <Table
            label="Trials"
            columns={columnsOf(sweep)}
            rows={rows}
            keyOf={({ runId }) => runId}
            linkOf={({ runId }) => linkTo(runId)}
            order={{ column: 2, descending: sweep.search.objective.direction === 'maximize' }}
            active={active}
            onActive={setActive}
            remember
          />
        </div>
        {rows.length === 0 && <p class="loading muted">No trial matches.</p>}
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

const choiceCell = (value: unknown): Cell => (typeof value === 'number' ? value : formatValue(value));

function columnsOf({ search, trials, best, pauses }: SweepView): Column<TrialView>[] {
  const params = Object.entries(search.space).map(([name, dimension]): Column<TrialView> => ({
    title: name,
    kind: 'parameter',
    value: (trial) => choiceCell(trial.params[name]),
    cell: (trial) => formatChoice(trial.params[name]),
    numeric: !('values' in dimension) || dimension.values.every((value) => typeof value === 'number'),
  }));
  const why: Column<TrialView> = {
    title: 'Why',
    value: ({ error, reason }) => error ?? reason,
    cell: ({ error, reason }) => <span title={error ?? reason}>{error ?? reason}</span>,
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
      kind: 'metric',
      value: ({ value }) => (value === null ? undefined : Number(value)),
      cell: ({ value }) => value !== null && formatNumber(value, 6),
      numeric: true,
    },
    ...params,
    durationColumn(pauses),
    ...(trials.some(({ error, reason }) => error ?? reason) ? [why] : []),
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
      {error && <span role="alert">{error}</span>}
      <button onClick={() => void save().catch(({ message }: Error) => setError(message))}>Export CSV</button>
    </div>
  );
}
