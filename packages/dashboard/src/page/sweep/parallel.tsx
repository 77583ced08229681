import './parallel.css';
import { useMemo, useRef } from 'preact/hooks';
import type { SweepView, TrialView } from '../../views/workflow-reader.js';
import { useWidth } from '../canvas.js';
import { formatNumber, shorten } from '../format.js';
import { Card } from '../parts.js';
import { linkTo } from '../route.js';
import { axesOf } from './trial-values.js';

const [HEIGHT, TOP, BOTTOM, SIDE, MIN_GAP] = [290, 36, 12, 76, 104];

interface ParallelProps {
  sweep: SweepView;
  /** The run of the trial that is pointed at, here or in the table. */
  active?: string;
  onActive: (runId?: string) => void;
}

/** Parallel coordinates: a line for each trial, through its parameters to its value. */
export function Parallel({ sweep: { search, trials }, active, onActive }: ParallelProps) {
  const box = useRef<HTMLDivElement>(null);
  const axes = useMemo(() => axesOf(search, trials), [search, trials]);
  const width = Math.max(useWidth(box), 2 * SIDE + MIN_GAP * (axes.length - 1));
  const gap = (width - 2 * SIDE) / (axes.length - 1);
  const x = (axis: number): number => SIDE + axis * gap;
  const y = (at: number): number => TOP + (1 - at) * (HEIGHT - TOP - BOTTOM);
  const pointsOf = (trial: TrialView): string =>
    axes
      .flatMap(({ place }, i) => (place(trial) === undefined ? [] : `${x(i)},${y(place(trial)!).toFixed(1)}`))
      .join(' ');

  const lines = useMemo(() => {
    const sign = search.objective.direction === 'minimize' ? -1 : 1;
    const valued = trials
      .filter(({ value }) => value !== null)
      .sort((a, b) => sign * (Number(a.value) - Number(b.value)));
    const line = (trial: TrialView, merit?: number) => (
      <a
        key={trial.runId}
        href={linkTo(trial.runId)}
        tabindex={-1}
        onMouseEnter={() => onActive(trial.runId)}
        onMouseLeave={() => onActive()}
      >
        <polyline class="reach" points={pointsOf(trial)} />
        <polyline
          class={merit === undefined ? 'valueless' : 'valued'}
          style={{ '--merit': merit }}
          points={pointsOf(trial)}
        />
      </a>
    );
    // The best are drawn last, on top.
    return (
      <g>
        {trials.filter(({ value }) => value === null).map((trial) => line(trial))}
        {valued.map((trial, rank) => line(trial, valued.length > 1 ? rank / (valued.length - 1) : 1))}
      </g>
    );
  }, [axes, width]);

  const chosen = trials.find(({ runId }) => runId === active);
  const key = chosen ? (
    <span>
      Trial {chosen.number}: {chosen.value === null ? chosen.status : formatNumber(chosen.value)}
    </span>
  ) : (
    <span class="muted">
      worse <span class="ramp" /> better <span class="ramp dashed" /> no value
    </span>
  );
  return (
    <Card title="Parameters and values" aside={key}>
      <div ref={box} class="parallel">
        <svg
          width={width}
          height={HEIGHT}
          role="img"
          aria-label="Parallel coordinates of the trials"
          class={chosen && 'dimmed'}
        >
          {lines}
          {chosen && <polyline class="chosen" data-trial={chosen.number} points={pointsOf(chosen)} />}
          {axes.map(({ title, ticks }, i) => {
            const side = i === axes.length - 1 ? 1 : -1;
            return (
              <g key={i} class="axis" transform={`translate(${x(i)})`}>
                <path d={`M0 ${y(0)}V${y(1)}${ticks.map(({ at }) => `M-3 ${y(at)}h6`).join('')}`} />
                <text class="title" y={16}>
                  {shorten(title, Math.min(gap, 2 * SIDE) / 7.5)}
                </text>
                {ticks.map(({ at, label }) => (
                  <text key={at} x={7 * side} y={y(at) + 4} text-anchor={side > 0 ? 'start' : 'end'}>
                    {shorten(label, 11)}
                  </text>
                ))}
              </g>
            );
          })}
        </svg>
      </div>
    </Card>
  );
}
