// A program that makes RUNS runs on one fleet, leaves it idle, prints what it measured, and must then end by itself.
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { openFleet } from 'imru/driver';
import job, { sample } from './jobs/tenant.js';

const IDLE_MS = 5000;
const runs = Number(process.argv[2]);
const seen = { samples: { driver: [] }, pids: [], outcomes: [] };
const [pids, outcomes] = [new Set(), new Set()];

function onEvent(event) {
  if (event.type === 'evaluator') pids.add(event.pid);
  if (event.type === 'log') (seen.samples[event.task] ??= []).push(event.fields);
}

/** Linux counts a process's time in hundredths of a second. */
function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').slice(11, 13);
  return 10 * (Number(user) + Number(system));
}

const fleet = await openFleet({ evaluators: 2, keep: false, env: { NODE_OPTIONS: '--expose-gc' } });
for (let i = 1; i <= runs; i++) {
  const isSample = i % (runs / 5) === 0;
  // Every other run has data that no later one wants, and is given by its path, so that this process evaluates it too.
  const [source, name] = i % 2 ? [new URL(job.module), i] : [job, 0];
  const { result, counts } = await fleet.run(source, { params: { name, sample: isSample }, onEvent });
  outcomes.add(`${result} in ${counts.attempts} attempt`);
  if (isSample) seen.samples.driver.push(await sample());
}

const all = [process.pid, ...pids];
const before = all.map(cpuMs);
await setTimeout(IDLE_MS);
seen.idleShares = all.map((pid, i) => (cpuMs(pid) - before[i]) / IDLE_MS);
await fleet.close();
console.log(JSON.stringify({ ...seen, pids: [...pids], outcomes: [...outcomes] }));
