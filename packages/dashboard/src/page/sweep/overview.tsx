import { activeMs } from '#store/workflow/pauses.js';
import type { SweepEnd } from '#store/workflow/records.js';
import type { SweepView } from '../../views/workflow-reader.js';
import { Chart } from '../chart.js';
import { formatNumber, formatValue } from '../format.js';
import { Card, Empty, Facts, Notice, Stats } from '../parts.js';
import { linkTo } from '../route.js';
import { TallyCard } from '../workflow-parts.js';
import { bestOverTime } from './trial-values.js';

const ENDS: Record<SweepEnd, string> = {
  goal: 'It ended when the goal was met.',
  maxTrials: 'It ended when the trials reached their limit.',
  maxFailedTrials: 'It ended when the failed trials reached their limit.',
  grid: 'It ended when the grid was used up.',
  space: 'It ended when every point of the space had been tried.',
};

export function SweepOverview({ sweep }: { sweep: SweepView }) {
  const { best, endedBy, status, search } = sweep;
  return (
    <>
      {endedBy && status === 'succeeded' && <Notice tone="info">{ENDS[endedBy]}</Notice>}
      <TallyCard tally={sweep.tally} durationMs={sweep.durationMs} parts={sweep.trials} />
      {best ? (
        <div class="columns">
          <Card title="Best trial" aside={<a href={linkTo(best.runId)}>Trial {best.number}’s run</a>}>
            <div class="stack">
              <Stats
                items={[[`${search.objective.metric} (${search.objective.direction})`, formatNumber(best.value!, 8)]]}
              />
              <Facts
                items={Object.entries(best.params).map(([name, value]) => [name, <code>{formatValue(value)}</code>])}
              />
            </div>
          </Card>
          <BestOverTime sweep={sweep} />
        </div>
      ) : (
        <Empty title={status === 'running' ? 'No trial has succeeded yet' : 'No trial succeeded'}>
          The <a href={linkTo(sweep.runId, 'trials')}>trials</a> say where each stands.
        </Empty>
      )}
    </>
  );
}

function BestOverTime({ sweep }: { sweep: SweepView }) {
  const points = bestOverTime(sweep.trials, sweep.search.objective.direction);
  const times = points.map(({ trial }) => activeMs(sweep.createdAt, trial.endedAt!, sweep.pauses));
  const spanMs = times.at(-1) ?? 0;
  const [unit, unitMs] = spanMs > 18e6 ? ['hours', 36e5] : spanMs > 3e5 ? ['minutes', 6e4] : ['seconds', 1e3];
  const describe = (i: number): string => {
    const { trial, best } = points[i]!;
    return `trial ${trial.number}: ${formatNumber(trial.value!)}\nbest so far: ${formatNumber(best)}`;
  };
  return (
    <Chart
      title={`Best ${sweep.search.objective.metric} over time`}
      xs={times.map((ms) => ms / unitMs)}
      xLabel={unit}
      lines={[{ values: points.map(({ best }) => best) }]}
      dots={points.map(({ trial }) => Number(trial.value))}
      describe={describe}
    />
  );
}
