import { sortBy } from '#store/comparison.js';
import type { Candidate } from '../../views/comparison.js';
import { Chart } from '../chart.js';
import { formatNumber } from '../format.js';
import { lookOf } from './looks.js';

/** One metric of every run, on one plot. */
export function Curves({ name, runs }: { name: string; runs: Candidate[] }) {
  const byRound = runs.map(({ curves }) => {
    const curve = curves.find((it) => it.name === name);
    return new Map(curve?.rounds.map((round, i) => [round, curve.values[i]]));
  });
  const xs = [...new Set(byRound.flatMap((values) => [...values.keys()]))].sort((a, b) => a - b);
  const lines = byRound.map((values, i) => ({ ...lookOf(i), values: xs.map((round) => values.get(round)) }));
  const describe = (at: number): string => {
    const here = runs.map(({ runId }, i) => ({ runId, value: lines[i]!.values[at] }));
    const texts = sortBy(here, ({ value }) => value ?? undefined, true).flatMap(({ runId, value }) =>
      value === undefined ? [] : `${runId}: ${value === null ? 'not finite' : formatNumber(value, 6)}`,
    );
    return [`round ${formatNumber(xs[at]!)}`, ...texts].join('\n');
  };
  return <Chart title={name} xs={xs} xLabel="round" lines={lines} describe={describe} />;
}
