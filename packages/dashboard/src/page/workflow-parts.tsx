import type { Tally } from '#store/workflow/records.js';
import { formatDuration, formatNumber } from './format.js';
import { Card, Stats } from './parts.js';

export function TallyCard({ tally, durationMs }: { tally: Tally; durationMs: number }) {
  return (
    <Card>
      <Stats
        items={[
          ['Done', formatNumber(tally.done)],
          ['Running', formatNumber(tally.running)],
          ['Failed', formatNumber(tally.failed)],
          ['Left', formatNumber(tally.left)],
          ['Duration', formatDuration(durationMs)],
        ]}
      />
    </Card>
  );
}

export function FileTab({ file, text }: { file?: string; text: string }) {
  return (
    <Card title={file ?? 'The definition, which was given as an object'}>
      <pre tabIndex={0}>{text}</pre>
    </Card>
  );
}

interface Timed {
  startedAt?: number;
  endedAt?: number;
}

const durationOf = ({ startedAt, endedAt }: Timed) => (startedAt && endedAt ? endedAt - startedAt : undefined);

/** A column for a table of trials or steps. */
export const DURATION = {
  title: 'Duration',
  value: durationOf,
  cell: (row: Timed) => (durationOf(row) === undefined ? undefined : formatDuration(durationOf(row)!)),
  numeric: true,
};
