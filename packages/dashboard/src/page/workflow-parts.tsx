import { activeMs } from '#store/workflow/pauses.js';
import type { Pause } from '#store/workflow/pauses.js';
import { isCutOff } from '#store/workflow/records.js';
import type { Step, Tally, Trial } from '#store/workflow/records.js';
import { formatDuration } from '#text';
import { formatNumber } from './format.js';
import { Card, Stats } from './parts.js';

interface TallyProps {
  tally: Tally;
  durationMs: number;
  /** The trials or the steps. */
  parts: readonly Pick<Trial | Step, 'status' | 'startedAt'>[];
}

const unlessZero = (count: number): string | undefined => (count > 0 ? formatNumber(count) : undefined);

export function TallyCard({ tally, durationMs, parts }: TallyProps) {
  const count = (wanted: string): number => parts.filter(({ status }) => status === wanted).length;
  const cutOff = parts.filter((part) => isCutOff(part) && part.startedAt !== undefined).length;
  return (
    <Card>
      <Stats
        items={[
          ['Succeeded', formatNumber(count('succeeded'))],
          ['Cached', unlessZero(count('cached'))],
          ['Stopped early', unlessZero(count('stopped'))],
          ['Running', formatNumber(tally.running)],
          ['Failed', formatNumber(tally.failed)],
          ['Blocked', unlessZero(count('blocked'))],
          ['Cut off', unlessZero(cutOff)],
          ['Left', unlessZero(tally.left - cutOff - count('blocked'))],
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
