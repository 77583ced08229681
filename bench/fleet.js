// What a further small run costs on a warm fleet, beside the same run alone. Each is stored, as by default.
import { fileURLToPath } from 'node:url';
import { openFleet, run } from 'imru/driver';
import roundsJob from './imru/rounds-job.js';
import { median, short } from './statistics.js';

const LIMIT_MS = 50;
const SMALL = { evaluators: 2, params: { rounds: 5 } };
const [TURNS, RUNS_A_TURN] = [5, 20];

async function timeOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function printFleet() {
  const path = fileURLToPath(roundsJob.module);
  const fleet = await openFleet({ evaluators: SMALL.evaluators });
  const [alone, byJob, byPath] = [[], [], []];
  try {
    await fleet.run(roundsJob, SMALL);
    for (let turn = 0; turn < TURNS; turn++) {
      alone.push(await timeOf(() => run(roundsJob, SMALL)));
      for (let i = 0; i < RUNS_A_TURN; i++) {
        byJob.push(await timeOf(() => fleet.run(roundsJob, SMALL)));
        byPath.push(await timeOf(() => fleet.run(path, SMALL)));
      }
    }
  } finally {
    await fleet.close();
  }

  console.log(
    '| 5 rounds of 8 partitions, 2 mappers | Median, ms | Range, ms | At most | |\n| --- | --: | --: | --: | --- |',
  );
  for (const { title, times, limit } of [
    { title: 'Alone', times: alone },
    { title: 'On a warm fleet', times: byJob, limit: LIMIT_MS },
    { title: "On a warm fleet, by the job's path", times: byPath, limit: LIMIT_MS },
  ]) {
    const range = `${short(Math.min(...times))}–${short(Math.max(...times))}`;
    const verdict = limit === undefined ? '' : median(times) < limit ? 'holds' : '**fails**';
    console.log(`| ${[title, short(median(times)), range, limit ?? '', verdict].join(' | ')} |`);
  }
}
