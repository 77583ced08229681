import { formatDuration } from '#text';
import { sum } from '#trace/busy.js';
import type { Range } from '#trace/busy.js';
import type { PathStep } from '#trace/critical-path.js';
import { endOf } from '#trace/model.js';
import { rowName, spanName } from '#trace/words.js';

export const rangeOf = (path: PathStep[]): Range => ({ from: path[0]!.span.start, to: endOf(path.at(-1)!.span) });

interface Props {
  /** Those that can be chosen. */
  rounds: number[];
  round?: number;
  path: PathStep[];
  onRound: (round: number | undefined) => void;
}

/** Chooses the round whose critical path is drawn, and says what lies on that path. */
export function RoundPicker({ rounds, round, path, onRound }: Props) {
  return (
    <div class="toolbar round-picker">
      <label>
        Critical path of round{' '}
        <input
          type="number"
          min={rounds[0]}
          max={rounds.at(-1)}
          disabled={rounds.length === 0}
          value={round ?? ''}
          onInput={({ currentTarget: { value } }) => onRound(value === '' ? undefined : Number(value))}
        />
      </label>
      <p class={path.length > 0 ? '' : 'muted'} role="status">
        {path.length > 0 ? describe(path) : hint(rounds, round)}
      </p>
    </div>
  );
}

function describe(path: PathStep[]): string {
  const { from, to } = rangeOf(path);
  const workMs = Math.min(to - from, sum(path.map(({ span }) => span.duration)));
  const { row, span } = path.reduce((a, b) => (b.span.duration > a.span.duration ? b : a));
  const split = `${formatDuration(to - from)}: ${formatDuration(workMs)} of work and ${formatDuration(to - from - workMs)} of waiting.`;
  return `${split} The longest span is ${spanName(span)} on ${rowName(row)}, ${formatDuration(span.duration)}.`;
}

function hint(rounds: number[], round?: number): string {
  if (rounds.length === 0) return 'The trace has no whole round in detail.';
  const several = rounds.length > 1;
  const kept = several ? `rounds ${rounds[0]} to ${rounds.at(-1)}` : `round ${rounds[0]}`;
  return round === undefined
    ? `Click a span, or type ${several ? 'one of ' : ''}${kept}.`
    : `The trace has detail for ${kept}.`;
}
