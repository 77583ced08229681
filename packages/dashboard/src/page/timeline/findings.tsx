// The lists beneath the chart, each entry of which can be brought into view.
import { PHASE_NAMES } from '#engine/spans.js';
import { formatDuration } from '#text';
import type { Range } from '#trace/busy.js';
import { endOf } from '#trace/model.js';
import type { Trace } from '#trace/model.js';
import { eachMs } from '#trace/outliers.js';
import type { OutlierGroup } from '#trace/outliers.js';
import { formatRatio, moveName, rowName, subjectName } from '#trace/words.js';
import { formatTime } from '../format.js';
import { Card } from '../parts.js';
import { Table } from '../table.js';
import type { Column } from '../table.js';
import { formatMoment } from './viewport.js';

type Show = (range: Range) => void;

export const SHOWN_OUTLIERS = 8;

const ratioOf = ({ worst }: OutlierGroup): number => eachMs(worst.span) / worst.medianMs;

function subjectOf({ worst: { span } }: OutlierGroup): string {
  return span.subject < -1 ? 'messages' : subjectName(span);
}

export function Outliers({ trace, groups, onShow }: { trace: Trace; groups: OutlierGroup[]; onShow: Show }) {
  const recent = trace.rows.some(({ from, detailFrom }) => detailFrom > from) ? 'recent ' : '';
  const measure = (title: string, value: (group: OutlierGroup) => number, format: (value: number) => string) => {
    return { title, value, numeric: true, cell: (group: OutlierGroup) => format(value(group)) };
  };
  const columns: Column<OutlierGroup>[] = [
    { title: 'Phase', value: ({ worst }) => PHASE_NAMES[worst.span.phase] },
    { title: 'Of', value: subjectOf },
    measure('Spans', ({ count }) => count, String),
    measure('Time over median', ({ excessMs }) => excessMs, formatDuration),
    {
      title: 'Longest',
      numeric: true,
      value: ({ worst }) => eachMs(worst.span),
      cell: ({ worst: { span } }) => `${formatDuration(eachMs(span))}${span.count === 0 ? ', unfinished' : ''}`,
    },
    measure('× median', ratioOf, formatRatio),
    { title: 'On', value: ({ worst: { row } }) => `${rowName(row)}, ${row.host}` },
    {
      title: 'In round',
      numeric: true,
      value: ({ worst }) => worst.span.round,
      cell: ({ worst: { span } }) => (
        <button
          class="jump"
          onClick={() => onShow({ from: span.start - span.duration, to: endOf(span) + span.duration })}
        >
          {span.round || 'show'}
        </button>
      ),
    },
  ];
  return (
    <Card title="Outliers" aside={<span class="muted">above Q3 + 1.5·IQR among the {recent}spans of their kind</span>}>
      {groups.length === 0 ? (
        <p class="muted">There are none.</p>
      ) : (
        <Table
          label="Outliers"
          columns={columns}
          rows={groups}
          keyOf={({ worst: { row, span } }) => `${row.index} ${span.phase} ${span.start}`}
          order={{ column: 3, descending: true }}
          pageSize={SHOWN_OUTLIERS}
        />
      )}
    </Card>
  );
}

export function Incidents({ trace, onShow }: { trace: Trace; onShow: Show }) {
  const around = (at: number): Range => ({ from: at - 250, to: at + 250 });
  const entries = [
    ...trace.failures.map(({ at, attempt, message }) => {
      return { at, range: around(at), kind: 'Failure', text: `in attempt ${attempt}: ${message}` };
    }),
    ...trace.recoveries.map(({ from, to, attempt }) => {
      const text = `from attempt ${attempt} ends, after ${formatDuration(to - from)} without a new round`;
      return { at: to, range: { from: 2 * from - to, to: 2 * to - from }, kind: 'Recovery', text };
    }),
    ...trace.moves.map((move) => {
      return {
        at: move.at,
        range: around(move.at),
        kind: 'Move',
        text: `after round ${move.afterRound}: ${moveName(move)}`,
      };
    }),
    ...trace.drivers.slice(1).map(({ at, time }) => {
      return { at, range: around(at), kind: 'Resume', text: `at ${formatTime(time)}; the pause before it is left out` };
    }),
  ].sort((a, b) => a.at - b.at);
  if (entries.length === 0) return null;
  const title = trace.moves.length > 0 ? 'Moves, failures and recoveries' : 'Failures and recoveries';
  return (
    <Card title={title}>
      <ul class="incidents" aria-label={title}>
        {entries.map(({ at, range, kind, text }, i) => (
          <li key={i}>
            <span>
              <strong>{kind}</strong> {text}
            </span>
            <button class="jump" onClick={() => onShow(range)}>
              {formatMoment(at, 10)}
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
