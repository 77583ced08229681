import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runInProcess } from '#engine/testing.js';

/** Runs a job in this process, and gathers each round's metrics and what it logged. */
export async function train(job, data, params, options = {}) {
  const events = [];
  const report = await runInProcess(job, { data, params, ...options, onEvent: (event) => events.push(event) });
  const metrics = events.filter(({ type }) => type === 'round').map((event) => event.metrics);
  const log = events.flatMap((event) => event.message ?? []).join('\n');
  return { ...report, metrics, losses: metrics.map((it) => it?.loss), log };
}

/** The path of a reference file. It skips the test where they are absent. */
export function referenceFile(name, skip) {
  const path = fileURLToPath(new URL(`../../shared/data/${name}`, import.meta.url));
  skip(!existsSync(path), '../shared/data is absent');
  return path;
}

export function referenceAnswer(name, skip) {
  return JSON.parse(readFileSync(referenceFile('expected.json', skip), 'utf8'))[name];
}

/** The largest difference, as a share of the largest expected number. */
export function relativeError(actual, expected) {
  const [ours, theirs] = [[actual].flat(2), [expected].flat(2)];
  if (ours.length !== theirs.length) return Infinity;
  return Math.max(...ours.map((x, i) => Math.abs(x - theirs[i]))) / Math.max(...theirs.map(Math.abs));
}

/** Uniform in (0, 1), and the same on every run. */
export function sequence(seed = 1) {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Rows and labels as `count` partitions. */
export function split(rows, labels, count) {
  return Array.from({ length: count }, (_, part) => {
    const own = (_, i) => Math.floor((i * count) / rows.length) === part;
    return { rows: rows.filter(own), labels: labels.filter(own) };
  });
}

/** The same partition, without its zeros. */
export function sparseOf({ rows, labels }) {
  const [offsets, indices, values] = [[0], [], []];
  for (const row of rows) {
    row.forEach((value, j) => value !== 0 && indices.push(j) && values.push(value));
    offsets.push(values.length);
  }
  const arrays = { offsets: Uint32Array.from(offsets), indices: Uint32Array.from(indices) };
  return { featureCount: rows[0].length, ...arrays, values: Float64Array.from(values), labels };
}
