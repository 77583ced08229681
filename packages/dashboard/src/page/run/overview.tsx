import type { Verdict } from '#store/workflow/verdicts.js';
import { formatDuration } from '#text';
import type { Points } from '../../views/curve.js';
import type { RunView } from '../../views/run-reader.js';
import { Chart } from '../chart.js';
import { formatNumber } from '../format.js';
import { Card, Empty, Facts, Notice, Stats } from '../parts.js';
import { linkTo } from '../route.js';
import { useView } from '../use-view.js';
import { Evaluators } from './evaluators.js';

interface OverviewProps {
  run: RunView;
  trial?: Verdict;
}

export function Overview({ run, trial }: OverviewProps) {
  const { runId, counts, meanRoundMs, checkpointRound, resultHash } = run;
  const limit = useView<{ sentence?: string }>(`runs/${runId}/limit`, run.live ? 2000 : undefined);
  const sentence = limit.data?.sentence;
  return (
    <>
      {sentence && (
        <Notice tone="info">
          <p>
            <strong>What limits it:</strong> {sentence} <a href={linkTo(runId, 'timeline')}>See the timeline</a>
          </p>
        </Notice>
      )}
      <Card>
        <Stats
          items={[
            ['Rounds', formatNumber(run.rounds)],
            ['Duration', formatDuration(run.durationMs)],
            ['Mean round', meanRoundMs === undefined ? '–' : formatDuration(meanRoundMs)],
            ['Partitions', formatNumber(run.partitions)],
            ['Attempts', formatNumber(counts.attempts)],
            ['Failures', formatNumber(run.failures)],
            ['Recoveries', formatNumber(run.recoveries.count)],
          ]}
        />
      </Card>
      <Curves run={run} trial={trial} />
      <div class="columns">
        <Evaluators evaluators={run.evaluators} />
        <Card title="Counts">
          <Facts
            items={[
              ['Tasks started', formatNumber(counts.startedTasks)],
              ['Tasks completed', formatNumber(counts.completedTasks)],
              ['Tasks failed', formatNumber(counts.failedTasks)],
              ['Tasks lost', formatNumber(counts.lostTasks)],
              ['Evaluators failed', formatNumber(counts.failedEvaluators)],
              ['Last checkpoint', checkpointRound === undefined ? 'none' : `round ${formatNumber(checkpointRound)}`],
              ['Result’s hash', resultHash && <code>{resultHash}</code>],
            ]}
          />
        </Card>
      </div>
    </>
  );
}

function Curves({ run: { metrics, moreMetrics, roundTime, incidents, status }, trial }: OverviewProps) {
  if (metrics.length === 0 && roundTime.rounds.length === 0) {
    return <Empty title={status === 'running' ? 'Waiting for the first round' : 'No round finished'} />;
  }
  const stopped = trial?.status === 'stopped' && trial.value !== null && status !== 'running' ? trial : undefined;
  const marks = incidents.filter(({ next }) => next).map(({ round }) => round);
  const curve = ({ rounds, values }: Points, format: (value: number) => string, color?: string) => ({
    xs: rounds,
    xLabel: 'round',
    lines: [{ values, color }],
    marks,
    describe: (i: number) =>
      `round ${formatNumber(rounds[i]!)}\n${values[i] === null ? 'not finite' : format(values[i]!)}`,
  });
  return (
    <>
      <div class="columns">
        {metrics.map((metric) => (
          <Chart
            key={metric.name}
            title={metric.name}
            figure={
              metric.name === stopped?.metric
                ? `${formatNumber(stopped.value!, 6)} when stopped`
                : formatNumber(metric.last, 6)
            }
            {...curve(metric, (value) => formatNumber(value, 8))}
          />
        ))}
        <Chart title="Round time (ms)" {...curve(roundTime, formatDuration, '--green')} />
      </div>
      {moreMetrics && (
        <p class="muted">Only the first {metrics.length} metrics are drawn. The event log has them all.</p>
      )}
      {metrics.length === 0 && (
        <p class="muted">
          For curves of your own, return <code>{'next(input, { metrics: { loss } })'}</code> from <code>update</code>.
        </p>
      )}
    </>
  );
}
