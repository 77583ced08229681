import type { Evaluator } from '../../views/digest.js';
import { formatTasks, plural } from '../format.js';
import { Card } from '../parts.js';
import { Status } from '../status.js';
import { Table } from '../table.js';
import type { Column } from '../table.js';

const tasksOf = ({ tasks }: Evaluator): string => formatTasks(tasks) || 'spare';

const COLUMNS: Column<Evaluator>[] = [
  { title: 'Evaluator', value: ({ evaluator }) => evaluator },
  { title: 'Host', value: ({ host }) => host },
  { title: 'Process', value: ({ pid }) => pid },
  {
    title: 'Tasks',
    value: tasksOf,
    cell: (row) => (
      <>
        {tasksOf(row)} {row.lost && <Status status="lost" />}
      </>
    ),
  },
];

export function Evaluators({ evaluators }: { evaluators: Evaluator[] }) {
  const hosts = new Set(evaluators.map(({ host }) => host)).size;
  const total = `${plural(evaluators.length, 'evaluator')} on ${plural(hosts, 'host')}`;
  return (
    <Card title="Evaluators and hosts" aside={evaluators.length > 0 && <span class="muted">{total}</span>}>
      {evaluators.length === 0 ? (
        <p class="muted">None has started.</p>
      ) : (
        <Table
          label="Evaluators"
          columns={COLUMNS}
          rows={evaluators}
          keyOf={({ evaluator }) => String(evaluator)}
          pageSize={10}
        />
      )}
    </Card>
  );
}
