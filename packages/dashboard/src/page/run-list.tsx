import { useState } from 'preact/hooks';
import type { Row, RunList } from '../views/views.js';
import { formatDuration, formatNumber, formatTime, plural } from './format.js';
import { Card, Command, Empty, Loading, Notice } from './parts.js';
import { linkTo, useTitle } from './route.js';
import { Status } from './status.js';
import { RowLink, Table } from './table.js';
import type { Column } from './table.js';
import { useView } from './use-view.js';

function figure(
  title: string,
  field: 'durationMs' | 'failures' | 'createdAt',
  format: (value: number) => string,
): Column<Row> {
  return {
    title,
    value: (row) => row[field],
    cell: (row) => row[field] !== undefined && format(row[field]),
    numeric: true,
  };
}

const UNITS = { sweep: 'trial', pipeline: 'step' };

const COLUMNS: Column<Row>[] = [
  { title: 'Run', value: ({ runId }) => runId, cell: ({ runId }) => <RowLink href={linkTo(runId)}>{runId}</RowLink> },
  {
    title: 'Status',
    value: ({ status }) => status,
    cell: ({ status, problem }) => (
      <span title={problem}>
        <Status status={status} />
      </span>
    ),
  },
  {
    title: 'Job',
    value: ({ job }) => job,
    cell: ({ kind, job }) => (
      <span title={job}>
        {job} {kind && <span class="muted">({kind})</span>}
      </span>
    ),
  },
  {
    title: 'Rounds',
    value: ({ done }) => done,
    cell: ({ kind, done }) => done !== undefined && (kind ? plural(done, UNITS[kind]) : formatNumber(done)),
    numeric: true,
  },
  figure('Duration', 'durationMs', formatDuration),
  figure('Failures', 'failures', formatNumber),
  figure('Started', 'createdAt', formatTime),
];

export function RunListPage() {
  useTitle('Runs');
  const { data, error } = useView<RunList>('runs', 2000);
  const [text, setText] = useState('');
  const [status, setStatus] = useState('');
  const [children, setChildren] = useState(false);
  if (!data) return <Loading error={error} />;
  if (data.runs.length === 0 && !error) return <NoRuns home={data.home} />;

  const words = text.toLowerCase().split(/\s+/);
  const matches = (row: Row): boolean => {
    const haystack = `${row.runId} ${row.job ?? ''} ${row.kind ?? ''}`.toLowerCase();
    return (!status || row.status === status) && words.every((word) => haystack.includes(word));
  };
  const ids = new Set(data.runs.map(({ runId }) => runId));
  const isChild = ({ parent }: Row): boolean => parent !== undefined && ids.has(parent);
  const rows = data.runs.filter((row) => (children || !isChild(row)) && matches(row));
  const statuses = [...new Set([...data.runs.map((row) => row.status), status])].filter(Boolean).sort();
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      <div class="toolbar">
        <h1>Runs</h1>
        <span class="count">{formatNumber(rows.length)}</span>
        <span class="push" />
        {data.runs.some(isChild) && (
          <label>
            <input type="checkbox" checked={children} onChange={() => setChildren(!children)} /> trials and steps
          </label>
        )}
        <input
          type="search"
          aria-label="Filter by run or job"
          placeholder="Filter by run or job"
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <select aria-label="Status" value={status} onChange={(event) => setStatus(event.currentTarget.value)}>
          <option value="">any status</option>
          {statuses.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      {rows.length === 0 ? (
        <Empty title="No run matches" />
      ) : (
        <Card>
          <Table
            label="Runs"
            columns={COLUMNS}
            rows={rows}
            keyOf={({ runId }) => runId}
            linkOf={({ runId }) => linkTo(runId)}
            order={{ column: COLUMNS.length - 1, descending: true }}
          />
        </Card>
      )}
    </>
  );
}

function NoRuns({ home }: { home: string }) {
  return (
    <Empty title="No runs yet">
      Start one, and it appears here.
      <p>
        <Command>run job.ts</Command>
      </p>
      <p>
        <Command>train kmeans points.csv --k 5</Command>
      </p>
      <p>
        The store is <code>{home}</code>. For another, start <code>imru ui</code> in its project’s folder, or set{' '}
        <code>IMRU_HOME</code>.
      </p>
    </Empty>
  );
}
