import './run-list.css';
import { differingParams, namesIn } from '#store/comparison.js';
import type { Row, RunList } from '../../views/listing.js';
import { Filter, useFiltered } from '../filter.js';
import { formatNumber } from '../format.js';
import { Card, Command, Empty, Loading, Notice } from '../parts.js';
import { linkTo, useQuery, useTitle } from '../route.js';
import { Table } from '../table.js';
import { useView } from '../use-view.js';
import { columnsOf } from './columns.js';
import { TickBar, useTicks } from './ticks.js';
import type { Ticks } from './ticks.js';

/** Of metrics, and of parameters. */
const MAX_COLUMNS = 48;

export function RunListPage() {
  useTitle('Runs');
  const { data, error } = useView<RunList>('runs', 2000);
  if (!data) return <Loading error={error} />;
  if (data.runs.length === 0 && !error) return <NoRuns home={data.home} />;
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      <Runs runs={data.runs} />
    </>
  );
}

function Runs({ runs }: { runs: Row[] }) {
  const [status, setStatus] = useQuery('status');
  const [children, setChildren] = useQuery('all');
  const ids = new Set(runs.map(({ runId }) => runId));
  const isChild = ({ parent }: Row): boolean => parent !== undefined && ids.has(parent);
  const listed = runs.filter((row) => children || !isChild(row));
  const differing = new Set(differingParams(listed));
  const rows = useFiltered(listed, ({ runId, job, kind, params = {}, metrics = {} }) => ({
    texts: [runId, job, kind],
    cells: [...Object.entries(metrics), ...Object.entries(params).filter(([name]) => differing.has(name))],
    hidden: Object.entries(params),
  })).filter((row) => !status || row.status === status);
  const statuses = [...new Set([...runs.map((row) => row.status), status])].filter(Boolean).sort();
  const ticks = useTicks(runs);
  return (
    <>
      <div class="toolbar">
        <h1>Runs</h1>
        <span class="count run-count">{formatNumber(rows.length)}</span>
        <span class="push" />
        {runs.some(isChild) && (
          <label>
            <input type="checkbox" checked={!!children} onChange={() => setChildren(children ? '' : 'yes')} /> trials
            and steps
          </label>
        )}
        <Filter label="Filter by run, job, parameter or metric" />
        <select aria-label="Status" value={status} onChange={(event) => setStatus(event.currentTarget.value)}>
          <option value="">any status</option>
          {statuses.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      {rows.length === 0 ? <Empty title="No run matches" /> : <RunTable rows={rows} listed={listed} ticks={ticks} />}
      <TickBar ticks={ticks} />
    </>
  );
}

/** `listed` has the runs that the filter hides too: a parameter keeps its column when the filter fixes its value. */
function RunTable({ rows, listed, ticks }: { rows: Row[]; listed: Row[]; ticks: Ticks }) {
  const jobs = new Set(rows.map(({ job }) => job));
  const params = differingParams(listed.filter(({ job }) => jobs.has(job)));
  const metrics = namesIn(rows.map((row) => row.metrics));
  const columns = columnsOf(
    rows,
    { params: params.slice(0, MAX_COLUMNS), metrics: metrics.slice(0, MAX_COLUMNS) },
    ticks,
  );
  return (
    <div class="run-list stack">
      <Card>
        <Table
          label="Runs"
          columns={columns}
          rows={rows}
          keyOf={({ runId }) => runId}
          linkOf={({ runId }) => linkTo(runId)}
          onSpace={ticks.toggle}
          order={{ column: columns.length - 1, descending: true }}
          remember
        />
      </Card>
      {Math.max(params.length, metrics.length) > MAX_COLUMNS && (
        <p class="muted">
          Only the first {MAX_COLUMNS} metrics and parameters have columns. The filter finds the others too.
        </p>
      )}
    </div>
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
