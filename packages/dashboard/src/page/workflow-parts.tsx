import { activeMs } from '#store/workflow/pauses.js';
import type { Pause } from '#store/workflow/pauses.js';
import type { Tally } from '#store/workflow/records.js';
import { formatDuration } from '#text';
import { formatNumber } from './format.js';
import { Card, Stats } from './parts.js';

interface TallyProps {
  tally: Tally;
  durationMs: number;
  /** Trials that were running when their sweep ended or died. */
  cutOff?: number;
}

const unlessZero = (count: number): string | undefined => (count > 0 ? formatNumber(count) : undefined);

export function TallyCard({ tally: { done, stopped = 0, running, failed, left }, durationMs, cutOff = 0 }: TallyProps) {
  return (
    <Card>
      <Stats
        items={[
          ['Succeeded', formatNumber(done - stopped)],
          ['Stopped early', unlessZero(stopped)],
          ['Running', formatNumber(running)],
          ['Failed', formatNumber(failed)],
          ['Cut off', unlessZero(cutOff)],
          ['Left', unlessZero(Math.max(0, left - cutOff))],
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

/** A column for a table of trials or steps. */
export function durationColumn(pauses: readonly Pause[] = []) {
  const value = ({ startedAt, endedAt }: Timed) =>
    startedAt && endedAt ? activeMs(startedAt, endedAt, pauses) : undefined;
  const cell = (row: Timed) => {
    const ms = value(row);
    return ms === undefined ? undefined : formatDuration(ms);
  };
  return { title: 'Duration', value, cell, numeric: true };
}
