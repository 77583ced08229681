// It keeps every input, operand and total that it is given, and fails if one has changed since.
// Its metrics say how many segments of shared memory the update evaluator has mapped, and with what mode.
import { readFileSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { FatalError, defineJob, done, next, sum } from 'imru';

const hoard = [];

function keep(array) {
  hoard.push([array, array.slice()]);
  for (const [kept, copy] of hoard) {
    if (kept.buffer.byteLength !== kept.byteLength) throw new FatalError('an array is part of a larger buffer');
    if (Buffer.compare(new Uint8Array(kept.buffer), new Uint8Array(copy.buffer))) throw new FatalError('it changed');
  }
  if (hoard.length > 4) hoard.shift();
  return array;
}

class Shift {
  map(input, { partition, params }) {
    const vector = keep(params.inRecord ? input.vector : input);
    if (params.alone && partition.index > 0) return undefined;
    const output = vector.map((x, i) => x / 3 + partition.index + i);
    return params.inRecord ? { vector: output } : output;
  }
}

function segments() {
  if (process.platform !== 'linux') return { mapped: 0 };
  const mapped = readFileSync('/proc/self/maps', 'utf8').split('memfd:imru').length - 1;
  const open = readdirSync('/proc/self/fd')
    .map((fd) => `/proc/self/fd/${fd}`)
    .filter((path) => statSync(path, { throwIfNoEntry: false }) && readlinkSync(path).includes('memfd:imru'))
    .map((path) => statSync(path));
  const bytes = Math.max(0, ...open.map(({ size }) => size));
  return { mapped, open: open.length, bytes, modes: open.reduce((modes, { mode }) => modes | (mode & 0o777), 0) };
}

class Wrap {
  initialize({ params }) {
    return this.step(new Float64Array(params.dims).fill(0.1), params);
  }

  update(total, { round, params }) {
    const vector = keep(params.inRecord ? total.vector : total).map((x) => x % 1);
    if (round < params.rounds) return this.step(vector, params);
    return done(
      vector.reduce((a, b) => a + b, 0),
      { metrics: segments() },
    );
  }

  step(vector, { inRecord }) {
    return next(inRecord ? { vector } : vector);
  }
}

const job = {
  module: import.meta.url,
  params: { dims: 100, rounds: 6, inRecord: false, alone: false },
  partitions: 3,
  map: Shift,
  update: Wrap,
};

export default defineJob({ ...job, reduce: sum });

export const byHand = defineJob({
  ...job,
  name: 'by-hand',
  reduce(left, right) {
    keep(right);
    return keep(left).map((x, i) => x + right[i]);
  },
});
