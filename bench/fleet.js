// What a further small run costs on a warm fleet, beside the same run alone. Each is stored, as by default.
import { fileURLToPath } from 'node:url';
import { openFleet, run } from 'imru/driver';
import roundsJob from './imru/rounds-job.js';
import { median, short } from './statistics.js';
import { holds, markdownTable, rangeOf } from './table.js';

const LIMIT_MS = 50;
const SMALL = { evaluators: 2, params: { rounds: 5 } };
const [TURNS, RUNS_A_TURN] = [5, 20];

async function timeOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function reportFleet() {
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

  const row = (title, times) => [title, short(median(times)), rangeOf(times)];
  const warm = (title, times) => [...row(title, times), LIMIT_MS, holds(median(times) < LIMIT_MS)];
  return markdownTable(
    ['Run', 'Median, ms>', 'Range, ms>', 'At most>', ''],
    [
      [...row('Alone', alone), '', ''],
      warm('On a warm fleet', byJob),
      warm("On a warm fleet, by the job's path", byPath),
    ],
  );
}
