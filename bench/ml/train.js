// node train.js ALGORITHM PARAMS: one run, in a process of its own so that the driver's peak memory is this run's.
import { readFileSync } from 'node:fs';
import { run } from 'imru/driver';
import * as ml from 'imru/ml';

const SAMPLE_MS = 50;

/** VmHWM never falls, so the last reading before a process ends is its peak. */
function peakBytes(pid) {
  try {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return 0;
    throw error;
  }
}

const peaks = new Map();
const sample = () => peaks.forEach((peak, pid) => peaks.set(pid, Math.max(peak, peakBytes(pid))));
const timer = setInterval(sample, SAMPLE_MS);
let rounds = 0;
let firstRoundMs;
const began = performance.now();
const onEvent = (event) => {
  if (event.type === 'evaluator') peaks.set(event.pid, 0);
  if (event.type !== 'round') return;
  rounds++;
  firstRoundMs ??= performance.now() - began;
  sample();
};
const [algorithm, params] = process.argv.slice(2);
const { result } = await run(ml[algorithm], { params: JSON.parse(params), evaluators: 2, keep: false, onEvent });
const ms = performance.now() - began;
clearInterval(timer);
const memory = { driverBytes: peakBytes(process.pid), evaluatorBytes: [...peaks.values()] };
console.log(JSON.stringify({ rows: result.rows, rounds, ms, firstRoundMs, ...memory }));
