// What tracing costs. Traced and untraced runs take turns, in the order ABBA, so that a drift in speed cancels out.
import { run } from 'imru/driver';
import roundsJob from './imru/rounds-job.js';
import { median, short } from './statistics.js';
import { markdownTable } from './table.js';

/** The first is long enough for the trace to be compacted twice. */
const SIZES = [
  { evaluators: 2, partitions: 2, rounds: 30_000, pairs: 8 },
  { evaluators: 2, partitions: 4096, rounds: 100, pairs: 4 },
  { evaluators: 64, partitions: 64, rounds: 120, pairs: 2 },
];

/** The mean round, not the median: batches and compaction fall in few rounds. */
async function measure({ evaluators, partitions, rounds }, trace) {
  const warm = rounds / 4;
  let [totalMs, steady, driverMs] = [0];
  const onEvent = ({ type, round, durationMs }) => {
    if (type !== 'round') return;
    if (round === warm) steady = process.cpuUsage();
    if (round > warm) totalMs += durationMs;
    if (round < rounds) return;
    const { user, system } = process.cpuUsage(steady);
    driverMs = (user + system) / 1000;
  };
  await run(roundsJob, { evaluators, partitions, params: { rounds }, trace, keep: false, onEvent });
  return { roundMs: totalMs / (rounds - warm), driverShare: driverMs / totalMs };
}

async function compare(size) {
  const [traced, untraced] = [[], []];
  for (let pair = 0; pair < size.pairs; pair++) {
    for (const trace of pair % 2 ? [true, false] : [false, true]) {
      (trace ? traced : untraced).push(await measure(size, trace));
    }
  }
  const costs = traced.map(({ roundMs }, i) => 100 * (roundMs / untraced[i].roundMs - 1));
  const middle = (runs, figure) => median(runs.map((it) => it[figure]));
  return [
    size.evaluators,
    size.partitions,
    short(size.rounds),
    size.pairs,
    `${median(costs).toFixed(1)}% (${Math.min(...costs).toFixed(0)}% to ${Math.max(...costs).toFixed(0)}%)`,
    ...[untraced, traced].map((runs) => `${short(100 * middle(runs, 'driverShare'))}%`),
  ];
}

export async function reportTrace() {
  const rows = [];
  for (const size of SIZES) rows.push(await compare(size));
  const figures = ['Cost: median pair (range)>', 'Driver untraced>', 'Driver traced>'];
  return markdownTable(['Evaluators>', 'Partitions>', 'Rounds>', 'Pairs>', ...figures], rows);
}
