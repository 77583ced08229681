import { useMemo, useRef, useState } from 'preact/hooks';
import { byHost } from '#trace/busy.js';
import type { Range } from '#trace/busy.js';
import { criticalPath } from '#trace/critical-path.js';
import { groupOutliers } from '#trace/outliers.js';
import { Card } from '../parts.js';
import { Choices, ZoomControls, useZoom } from './controls.js';
import { Incidents, Outliers, SHOWN_OUTLIERS } from './findings.js';
import { Gantt } from './gantt.js';
import { Legend } from './legend.js';
import { RoundPicker, rangeOf } from './round-picker.js';
import { lanesOf } from './scene.js';
import type { Analysis } from './use-trace.js';

/** A canvas can be only so tall. */
const MAX_LANES = 400;

/** The chart with its controls, and the lists that lead into it. */
export function Explorer({ trace, outliers, rounds }: Analysis) {
  const end = Math.max(1, trace.end);
  const zooming = useZoom(end);
  const { range, moves, bring } = zooming;
  const [shown, setShown] = useState({ host: '', perHost: trace.rows.length > MAX_LANES, chosenStepMs: 0 });
  const { host, perHost, chosenStepMs } = shown;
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
    return { trace, lanes: lanes.slice(0, MAX_LANES), range, chosenStepMs, outliers, worst, path };
  }, [lanes, range, chosenStepMs, groups, path]);

  const show = (wanted: Range): void => {
    bring(wanted);
    top.current!.scrollIntoView({ block: 'nearest' });
  };
  const chooseRound = (chosen?: number): void => {
    setRound(chosen);
    const steps = pathOf(chosen);
    if (steps.length > 0) bring(rangeOf(steps));
  };

  return (
    <>
      <Card>
        <div class="stack" ref={top}>
          <div class="toolbar">
            <Choices
              hosts={[...hosts.keys()]}
              end={end}
              shown={shown}
              onChange={(changes) => setShown({ ...shown, ...changes })}
            />
            <ZoomControls {...zooming} />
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
