// What a large state, empty partitions and small objects cost, each by itself, on two mapper evaluators.
import { readFileSync } from 'node:fs';
import { run } from 'imru/driver';
import { idle, joined, keyed, ownReducer, summed } from './imru/heavy-jobs.js';
import { median, short } from './statistics.js';
import { markdownTable } from './table.js';

const PARTITIONS = 65_536;

/** The most memory that a process has had, or NaN where there is no /proc. */
function peakBytes(pid) {
  try {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  } catch {
    return NaN;
  }
}

/** The median round, and each evaluator's peak, the update evaluator's first. */
async function measure(job, params, partitions = 2) {
  const times = [];
  let pids, peaks;
  const onEvent = (event) => {
    if (event.type === 'attempt') pids = event.placement.map(({ pid }) => pid);
    if (event.type !== 'round') return;
    times.push(event.durationMs);
    // Once the last round is over, the evaluators may be gone.
    peaks = pids.map((pid, i) => peakBytes(pid) || peaks?.[i]);
  };
  await run(job, { params, partitions, evaluators: 2, keep: false, onEvent });
  return { ms: median(times), peaks };
}

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

export async function reportHeavy() {
  const row = (title, { ms, peaks }, remark = '') => [title, short(ms), short(Math.max(...peaks) / 1e6), remark];
  const none = await measure(idle, { rounds: 20 });
  const rows = [row('Nothing', none)];
  rows.push(row('A `state` of 200 MB, read and left unchanged', await measure(idle, { stateBytes: 2e8, rounds: 20 })));
  const empty = await measure(idle, { rounds: 10 }, PARTITIONS);
  const eachKb = (total(empty.peaks) - total(none.peaks)) / PARTITIONS / 1000;
  const each = `${short((1000 * empty.ms) / PARTITIONS)} µs and ${short(eachKb)} kB`;
  rows.push(row(`${PARTITIONS.toLocaleString('en')} empty partitions`, empty, each));
  const reducers = { '`sum`': summed, '`concat`': joined, "the job's own reducer": ownReducer, '`byKey(sum)`': keyed };
  for (const [name, job] of Object.entries(reducers)) {
    rows.push(row(`A million small objects, under ${name}`, await measure(job, {})));
  }
  return markdownTable(['A round with', 'Round, ms>', 'Largest evaluator, MB>', 'Each'], rows);
}
