import { cellOf, rankOf } from '#store/comparison.js';
import { formatDuration } from '#text';
import type { Row } from '../../views/listing.js';
import { formatNumber, formatTime, plural } from '../format.js';
import { CellText } from '../parts.js';
import { linkTo } from '../route.js';
import { Status } from '../status.js';
import { RowLink } from '../table.js';
import type { Column } from '../table.js';
import type { Ticks } from './ticks.js';

const LEADING: Column<Row>[] = [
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
    value: ({ done, parts }) => parts?.ended ?? done,
    cell: progressOf,
    numeric: true,
  },
];

const TRAILING = [
  figure('Duration', 'durationMs', formatDuration),
  figure('Failures', 'failures', formatNumber),
  figure('Started', 'createdAt', formatTime),
];

export function columnsOf(rows: Row[], names: { params: string[]; metrics: string[] }, ticks: Ticks): Column<Row>[] {
  const params = names.params.map((name): Column<Row> => ({
    title: name,
    kind: 'parameter',
    value: (row) => cellOf(row.params, name),
    cell: (row) => <CellText value={cellOf(row.params, name)} />,
    numeric: rows.every((row) => typeof cellOf(row.params, name) !== 'string'),
  }));
  const metrics = names.metrics.map((name): Column<Row> => ({
    title: name,
    kind: 'metric',
    value: (row) => rankOf(cellOf(row.metrics, name)),
    cell: (row) => <CellText value={cellOf(row.metrics, name)} />,
    numeric: true,
  }));
  const run: Column<Row> = {
    title: 'Run',
    value: ({ runId }) => runId,
    cell: (row) => <Name row={row} ticks={ticks} />,
  };
  return [run, ...LEADING, ...params, ...metrics, ...TRAILING];
}

function progressOf({ kind, done, parts }: Row): string | undefined {
  if (!parts) return done === undefined ? undefined : formatNumber(done);
  const total = plural(parts.total, kind === 'sweep' ? 'trial' : 'step');
  return parts.ended < parts.total ? `${formatNumber(parts.ended)} of ${total}` : total;
}

function Name({ row, ticks }: { row: Row; ticks: Ticks }) {
  const { runId } = row;
  return (
    <>
      <label class="tick">
        {ticks.allows(row) && (
          <input
            type="checkbox"
            tabIndex={-1}
            aria-label={`Compare ${runId}`}
            checked={ticks.runIds.includes(runId)}
            onChange={() => ticks.toggle(row)}
          />
        )}
      </label>
      <RowLink href={linkTo(runId)}>{runId}</RowLink>
    </>
  );
}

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
