// A user's program with a fleet. Started again, it takes its runs on. It prints one report for them all.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openFleet } from 'imru/driver';
import { LANES, jobFile } from './programs.js';

const fleet = await openFleet({ ...JSON.parse(process.argv[2]), balance: true });

async function runLane({ job, params, evaluators, runIds }) {
  const reports = [];
  for (const [seed, runId] of runIds.entries()) {
    const stored = existsSync(join(process.env.IMRU_HOME, 'runs', runId));
    const started = stored
      ? fleet.resume(runId, { evaluators })
      : fleet.run(jobFile(job), { runId, params, seed, partitions: 7, evaluators });
    reports.push(await started);
  }
  return reports;
}

try {
  const reports = (await Promise.all(LANES.map(runLane))).flat();
  const counts = {};
  for (const report of reports) {
    for (const [name, count] of Object.entries(report.counts)) counts[name] = (counts[name] ?? 0) + count;
  }
  const resultHash = reports.map((report) => report.resultHash).join();
  console.log(JSON.stringify({ status: 'succeeded', resultHash, counts }));
} catch (error) {
  console.error(error);
  console.log(JSON.stringify(error.report));
} finally {
  await fleet.close();
}
