// A program that embeds imru. It runs a job RUNS times for ROUNDS rounds, prints what it measured, and must then end
// by itself.
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { run } from 'imru/driver';
import job, { measure } from './jobs/gauge.js';

const [runs, rounds, evaluators] = process.argv.slice(2).map(Number);
const seen = { memory: { driver: [] }, handles: [], pids: [], results: [] };
let sampled = Promise.resolve(0);

function onEvent(event) {
  if (event.type === 'evaluator') seen.pids.push(event.pid);
  if (event.type !== 'log') return;
  (seen.memory[event.task] ??= []).push(event.fields);
  if (event.task === 'update') sampled = measure().then((sample) => seen.memory.driver.push(sample));
}

for (let i = 1; i <= runs; i++) {
  const env = { NODE_OPTIONS: '--expose-gc' };
  const report = await run(job, { params: { rounds }, evaluators, spares: 0, keep: false, env, onEvent });
  seen.results.push([report.result, report.rounds, report.counts.attempts]);
  if (i % 40 > 0) continue;
  // ZeroMQ closes a socket's handles on a thread of its own.
  await setTimeout(500);
  seen.memory.driver.push(await measure());
  seen.handles.push(readdirSync('/dev/fd').length);
}
await sampled;
console.log(JSON.stringify(seen));
