// How the cost of a small round grows with evaluators and partitions, and what share of it the driver has.
import { run } from 'imru/driver';
import roundsJob from './imru/rounds-job.js';
import { median, short } from './statistics.js';
import { markdownTable } from './table.js';

/** Two and eight mappers with a partition each are among the comparisons. */
const SIZES = [
  { evaluators: 64, partitions: 64, rounds: 300 },
  { evaluators: 2, partitions: 64, rounds: 3000 },
  { evaluators: 2, partitions: 512, rounds: 600 },
  { evaluators: 2, partitions: 4096, rounds: 100 },
];

async function measure({ evaluators, partitions, rounds }) {
  const times = [];
  const startedAt = performance.now();
  let firstMs, steady, driverShare;
  const onEvent = ({ type, round, durationMs }) => {
    if (type !== 'round') return;
    firstMs ??= performance.now() - startedAt;
    if (round === rounds / 2) steady = { at: performance.now(), cpu: process.cpuUsage() };
    if (round > rounds / 2) times.push(durationMs);
    if (round < rounds) return;
    const { user, system } = process.cpuUsage(steady.cpu);
    driverShare = (user + system) / 1000 / (performance.now() - steady.at);
  };
  await run(roundsJob, { evaluators, partitions, params: { rounds }, keep: false, onEvent });
  const roundMs = median(times);
  const figures = [firstMs, roundMs, (1000 * roundMs) / partitions].map(short);
  return [evaluators, partitions, rounds, ...figures, `${short(100 * driverShare)}%`];
}

export async function reportScale() {
  const rows = [];
  for (const size of SIZES) rows.push(await measure(size));
  const figures = ['To round 1, ms>', 'Round, ms>', 'Per partition, µs>', 'Driver, share of a core>'];
  return markdownTable(['Evaluators>', 'Partitions>', 'Rounds>', ...figures], rows);
}
