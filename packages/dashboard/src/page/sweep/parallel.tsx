import './parallel.css';
import { Fragment } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { SweepView, TrialView } from '../../views/workflow-reader.js';
import { useWidth } from '../canvas.js';
import { formatNumber, shortenApart } from '../format.js';
import { Card } from '../parts.js';
import { linkTo } from '../route.js';
import { axesOf } from './trial-values.js';
import type { Axis } from './trial-values.js';

const [HEIGHT, TOP, BOTTOM, SIDE, MIN_GAP, LABEL_LENGTH] = [310, 36, 36, 76, 104, 11];
/** Below the objective's axis, where the line of a trial with no finite value ends. */
const OFF_SCALE = -0.1;

const y = (at: number): number => TOP + (1 - at) * (HEIGHT - TOP - BOTTOM);
/** Only trials that succeeded are ranked: a stopped one's value is from part of the way. */
const lookOf = ({ status }: TrialView): string =>
  status === 'succeeded' ? 'valued' : status === 'stopped' || status === 'failed' ? status : 'valueless';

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
  const pointsOf = (trial: TrialView): string =>
    axes.map(({ place }, i) => `${x(i)},${y(place(trial) ?? OFF_SCALE).toFixed(1)}`).join(' ');

  const lines = useMemo(() => {
    const sign = search.objective.direction === 'minimize' ? -1 : 1;
    const ranked = trials
      .filter(({ status }) => status === 'succeeded')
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
        <polyline class={lookOf(trial)} style={{ '--merit': merit }} points={pointsOf(trial)} />
      </a>
    );
    // The best are drawn last, on top.
    return (
      <g>
        {trials.filter(({ status }) => status !== 'succeeded').map((trial) => line(trial))}
        {ranked.map((trial, rank) => line(trial, ranked.length > 1 ? rank / (ranked.length - 1) : 1))}
      </g>
    );
  }, [axes, width]);

  const chosen = trials.find(({ runId }) => runId === active);
  const titles = shortenApart(
    axes.map(({ title }) => title),
    Math.min(gap, 2 * SIDE) / 7.5,
  );
  const hasOffScale = trials.some(({ value }) => typeof value !== 'number');
  return (
    <Card title="Parameters and values" aside={<Key trials={trials} chosen={chosen} />}>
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
          {axes.map((axis, i) => {
            const isLast = i === axes.length - 1;
            const ticks = isLast && hasOffScale ? [...axis.ticks, { at: OFF_SCALE, label: 'no value' }] : axis.ticks;
            return <AxisMarks key={i} title={titles[i]!} ticks={ticks} x={x(i)} side={isLast ? 1 : -1} />;
          })}
        </svg>
      </div>
    </Card>
  );
}

function AxisMarks({ title, ticks, x, side }: Pick<Axis, 'title' | 'ticks'> & { x: number; side: 1 | -1 }) {
  const labels = shortenApart(
    ticks.map(({ label }) => label),
    LABEL_LENGTH,
  );
  return (
    <g class="axis" transform={`translate(${x})`}>
      <path d={`M0 ${y(0)}V${y(1)}${ticks.map(({ at }) => `M-3 ${y(at)}h6`).join('')}`} />
      <text class="title" y={16}>
        {title}
      </text>
      {ticks.map(({ at }, i) => (
        <text key={at} x={7 * side} y={y(at) + 4} text-anchor={side > 0 ? 'start' : 'end'}>
          {labels[i]}
        </text>
      ))}
    </g>
  );
}

const LOOKS = { stopped: 'stopped early', failed: 'failed', valueless: 'unfinished' };

function Key({ trials, chosen }: { trials: TrialView[]; chosen?: TrialView }) {
  if (chosen) {
    const { number, status, value } = chosen;
    const parts = [status !== 'succeeded' && status, value !== null && formatNumber(value)];
    return (
      <span>
        Trial {number}: {parts.filter(Boolean).join(' at ')}
      </span>
    );
  }
  const shown = new Set(trials.map(lookOf));
  return (
    <span class="muted">
      worse <span class="ramp" /> better
      {Object.entries(LOOKS)
        .filter(([look]) => shown.has(look))
        .map(([look, label]) => (
          <Fragment key={look}>
            {' '}
            <span class="look">
              <span class={`ramp dashed ${look}`} /> {label}
            </span>
          </Fragment>
        ))}
    </span>
  );
}
