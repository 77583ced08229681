import { useMemo, useRef, useState } from 'preact/hooks';
import { byHost } from '#trace/busy.js';
import type { Range } from '#trace/busy.js';
import { criticalPath } from '#trace/critical-path.js';
import { groupOutliers } from '#trace/outliers.js';
import { formatMs } from '#trace/words.js';
import { Card } from '../parts.js';
import { Incidents, Outliers, SHOWN_OUTLIERS } from './findings.js';
import { Gantt } from './gantt.js';
import { Legend } from './legend.js';
import { RoundPicker, rangeOf } from './round-picker.js';
import { lanesOf } from './scene.js';
import type { Analysis } from './use-trace.js';
import { formatMoment, frame, pan, zoom } from './viewport.js';

/** A canvas can be only so tall. */
const MAX_LANES = 400;
const STEPS_MS = [1, 10, 100, 1000, 10_000, 60_000, 600_000, 7_200_000];

/** The chart with its controls, and the lists that lead into it. */
export function Explorer({ trace, outliers, rounds }: Analysis) {
  const end = Math.max(1, trace.end);
  /** Undefined shows the whole run, and follows a live one. */
  const [zoomed, setZoomed] = useState<Range>();
  const [host, setHost] = useState('');
  const [perHost, setPerHost] = useState(trace.rows.length > MAX_LANES);
  const [chosenStepMs, setStep] = useState(0);
  const [round, setRound] = useState<number>();
  const top = useRef<HTMLDivElement>(null);

  const hosts = useMemo(() => byHost(trace.rows), [trace]);
  const lanes = useMemo(() => lanesOf(hosts.get(host) ?? trace.rows, perHost), [hosts, host, perHost]);
  const groups = useMemo(
    () => groupOutliers(outliers.filter(({ row }) => !host || row.host === host)),
    [outliers, host],
  );
  const pathOf = (chosen?: number) => (rounds.includes(chosen!) ? criticalPath(trace, chosen!) : []);
  const path = useMemo(() => pathOf(round), [trace, round]);
  const content = useMemo(() => {
    const worst = groups.slice(0, SHOWN_OUTLIERS).map((group) => group.worst);
    const range = zoomed ?? { from: 0, to: end };
    return { trace, lanes: lanes.slice(0, MAX_LANES), range, chosenStepMs, outliers, worst, path };
  }, [lanes, zoomed, chosenStepMs, groups, path]);

  const move = (change: (range: Range) => Range): void =>
    setZoomed((earlier) => {
      const range = change(earlier ?? { from: 0, to: end });
      return range.to - range.from < end ? range : undefined;
    });
  const moves = {
    zoom: (factor: number, anchor: number) => move((range) => zoom(range, factor, anchor, end)),
    pan: (widths: number) => move((range) => pan(range, widths, end)),
    reset: () => setZoomed(undefined),
  };
  const show = (range: Range): void => {
    move(() => frame(range, end));
    top.current!.scrollIntoView({ block: 'nearest' });
  };
  const chooseRound = (chosen?: number): void => {
    setRound(chosen);
    const steps = pathOf(chosen);
    if (steps.length > 0) move(() => frame(rangeOf(steps), end));
  };

  const { from, to } = content.range;
  return (
    <>
      <Card>
        <div class="stack" ref={top}>
          <div class="toolbar">
            <select aria-label="Host" value={host} onChange={({ currentTarget }) => setHost(currentTarget.value)}>
              <option value="">All hosts</option>
              {[...hosts.keys()].map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
            <select
              aria-label="Rows"
              value={perHost ? 'host' : 'evaluator'}
              onChange={({ currentTarget }) => setPerHost(currentTarget.value === 'host')}
            >
              <option value="evaluator">A row per evaluator</option>
              <option value="host">A row per host</option>
            </select>
            <select
              aria-label="Time step"
              value={chosenStepMs}
              onChange={({ currentTarget }) => setStep(Number(currentTarget.value))}
            >
              <option value={0}>Spans, where they fit</option>
              {STEPS_MS.filter((ms) => ms < end).map((ms) => (
                <option key={ms} value={ms}>
                  Steps of {formatMs(ms)} or more
                </option>
              ))}
            </select>
            <div class="toolbar push zoom">
              <output class="muted" aria-label="Shown">
                {formatMs(to - from)} from {formatMoment(from, (to - from) / 100)}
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
          </div>
          <RoundPicker rounds={rounds} round={round} path={path} onRound={chooseRound} />
          <Gantt content={content} moves={moves} onRound={setRound} />
          {lanes.length > MAX_LANES && (
            <p class="muted">
              These are the first {MAX_LANES} of {lanes.length} rows. Choose a host, or a row per host, for the rest.
            </p>
          )}
          <div class="toolbar">
            <Legend />
            <p class="muted push hint">Drag to pan. Ctrl and the wheel, a pinch or a double click zoom.</p>
          </div>
        </div>
      </Card>
      <Outliers trace={trace} groups={groups} onShow={show} />
      <Incidents trace={trace} onShow={show} />
    </>
  );
}
