// The controls above the timeline.
import { useMemo, useState } from 'preact/hooks';
import { formatDuration } from '#text';
import type { Range } from '#trace/busy.js';
import type { Moves } from './gestures.js';
import { formatMoment, frame, pan, zoom } from './viewport.js';

const STEPS_MS = [1, 10, 100, 1000, 10_000, 60_000, 600_000, 7_200_000];

interface Shown {
  /** Empty for all. */
  host: string;
  perHost: boolean;
  chosenStepMs: number;
}

interface ChoicesProps {
  hosts: string[];
  end: number;
  shown: Shown;
  onChange: (changes: Partial<Shown>) => void;
}

export function Choices({ hosts, end, shown: { host, perHost, chosenStepMs }, onChange }: ChoicesProps) {
  return (
    <>
      <select aria-label="Host" value={host} onChange={({ currentTarget }) => onChange({ host: currentTarget.value })}>
        <option value="">All hosts</option>
        {hosts.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <select
        aria-label="Rows"
        value={perHost ? 'host' : 'evaluator'}
        onChange={({ currentTarget }) => onChange({ perHost: currentTarget.value === 'host' })}
      >
        <option value="evaluator">A row per evaluator</option>
        <option value="host">A row per host</option>
      </select>
      <select
        aria-label="Time step"
        value={chosenStepMs}
        onChange={({ currentTarget }) => onChange({ chosenStepMs: Number(currentTarget.value) })}
      >
        <option value={0}>Spans, where they fit</option>
        {STEPS_MS.filter((ms) => ms < end).map((ms) => (
          <option key={ms} value={ms}>
            Steps of {formatDuration(ms)} or more
          </option>
        ))}
      </select>
    </>
  );
}

interface Zooming {
  range: Range;
  zoomed: boolean;
  moves: Pick<Moves, 'zoom' | 'pan' | 'reset'>;
  /** Brings a range into view. */
  bring: (range: Range) => void;
}

export function useZoom(end: number): Zooming {
  /** Undefined shows the whole run, and follows a live one. */
  const [zoomed, setZoomed] = useState<Range>();
  const whole = useMemo(() => ({ from: 0, to: end }), [end]);
  const move = (change: (range: Range) => Range): void =>
    setZoomed((earlier) => {
      const range = change(earlier ?? whole);
      return range.to - range.from < end ? range : undefined;
    });
  const moves = {
    zoom: (factor: number, anchor: number) => move((range) => zoom(range, factor, anchor, end)),
    pan: (widths: number) => move((range) => pan(range, widths, end)),
    reset: () => setZoomed(undefined),
  };
  return { range: zoomed ?? whole, zoomed: !!zoomed, moves, bring: (range) => move(() => frame(range, end)) };
}

export function ZoomControls({ range: { from, to }, zoomed, moves }: Zooming) {
  return (
    <div class="toolbar push zoom">
      <output class="muted" aria-label="Shown">
        {formatDuration(to - from)} from {formatMoment(from, (to - from) / 100)}
      </output>
      <button aria-label="Zoom out" disabled={!zoomed} onClick={() => moves.zoom(0.5, 0.5)}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => moves.zoom(2, 0.5)}>
        +
      </button>
      <button disabled={!zoomed} onClick={moves.reset}>
        Whole run
      </button>
    </div>
  );
}
