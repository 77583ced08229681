// imru's side of each comparison, with fault tolerance and checkpoints at their defaults. Each returns milliseconds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { run } from 'imru/driver';
import { kmeans } from 'imru/ml';
import { median } from '../statistics.js';
import roundsJob from './rounds-job.js';

/** As in peers/workloads.py. */
export const WARM_UP_ROUNDS = 5;

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const CLI = path('../../packages/cli/bin/imru.js');

/** The median round, of those that `counts`, after the warm-up. */
async function medianRound(job, options, counts = () => true) {
  const times = [];
  const onEvent = (event) => event.type === 'round' && counts(event) && times.push(event.durationMs);
  await run(job, { ...options, keep: false, onEvent });
  return median(times.slice(WARM_UP_ROUNDS));
}

export function round({ mappers, dims, iterations }, options = {}) {
  const params = { dims, rounds: WARM_UP_ROUNDS + iterations };
  return medianRound(roundsJob, { params, partitions: mappers, evaluators: mappers, ...options });
}

export function kmeansRound({ mappers, rows, dims, k, iterations }) {
  const uniform = (length) => new Float64Array(length).map(() => Math.random());
  const features = Array.from({ length: dims }, (_, i) => `x${i}`);
  const data = Array.from({ length: mappers }, () => ({ features, values: uniform((rows / mappers) * dims) }));
  const centers = Array.from({ length: k }, () => [...uniform(dims)]);
  const params = { k, centers, tol: 0, maxRounds: WARM_UP_ROUNDS + iterations };
  return medianRound(kmeans, { params, data, evaluators: mappers }, (event) => event.metrics?.inertia !== undefined);
}

/** From spawning the CLI, so Node's own start is in it; the peers start their clocks inside Python. */
export async function firstRound({ mappers }) {
  const flags = ['--partitions', mappers, '--evaluators', mappers].map(String);
  const before = performance.now();
  const child = spawn(process.execPath, [CLI, 'run', path('rounds-job.js'), ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let ms;
  child.stderr.on('data', (text) => (ms ??= /^round /m.test(text) ? performance.now() - before : undefined));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`imru run exited with ${code}`);
  return ms;
}

/** From a SIGKILL of a mapper, once the spare is warm, to the first round that the next attempt finishes. */
export async function recovery({ mappers, dims }) {
  const controller = new AbortController();
  let victim, killedAt, attempt, ms;
  let online = 0;
  const onEvent = (event) => {
    if (event.type === 'evaluator') online++;
    if (event.type === 'attempt') [attempt, victim] = [event.attempt, event.placement.at(-1).pid];
    if (event.type !== 'round') return;
    if (online > mappers + 1 && killedAt === undefined) {
      killedAt = performance.now();
      process.kill(victim, 'SIGKILL');
    } else if (attempt === 1) {
      ms ??= performance.now() - killedAt;
      controller.abort();
    }
  };
  const options = { params: { dims, rounds: 1e9 }, partitions: mappers, evaluators: mappers, keep: false };
  await run(roundsJob, { ...options, onEvent, signal: controller.signal }).catch((error) => {
    if (error.code !== 'CANCELLED') throw error;
  });
  return ms;
}
