// A job with state whose first partitions are slow. Files in the folder $LUMPY steer it, and none changes its result:
//   calm        no map is slow, as without the folder
//   differ      a load that is part of a move gives other data
//   throw-STEP  that step of a move throws
//   trap-STEP   that step of a move, once, puts its pid in the file `sprung`, and waits until the file is gone
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineJob, done, next } from 'imru';

export const MOVE_STEPS = ['snapshot', 'load', 'restore', 'dispose'];

const folder = process.env.LUMPY;
const has = (name) => folder !== undefined && existsSync(join(folder, name));

/** The attempt in which this evaluator last mapped. What it loads in that attempt comes by a move. */
let mappedIn;

async function reach(step) {
  if (has(`throw-${step}`)) throw new Error('mischief');
  if (!has(`trap-${step}`)) return;
  const mine = join(folder, `claimed-${process.pid}`);
  try {
    renameSync(join(folder, `trap-${step}`), mine);
  } catch {
    return;
  }
  writeFileSync(mine, String(process.pid));
  renameSync(mine, join(folder, 'sprung'));
  while (has('sprung')) await sleep(5);
}

class Offsets {
  key({ index }) {
    return index;
  }

  async load({ index }, { attempt }) {
    const moving = mappedIn === attempt;
    if (moving) await reach('load');
    return (moving && has('differ') ? 2 : 1) / (index + 3);
  }
}

class Remember {
  memory = 0;
  /** A checkpoint's snapshot follows its map at once. A move's comes later. */
  justMapped = false;

  async map(input, { attempt, data, partition, random }) {
    mappedIn = attempt;
    if (folder !== undefined && partition.index < 3 && !has('calm')) await sleep(60);
    this.justMapped = true;
    setImmediate(() => (this.justMapped = false));
    return (this.memory = this.memory / 3 + input * data + random());
  }

  async snapshot() {
    if (!this.justMapped) await reach('snapshot');
    this.given = !this.justMapped;
    return this.memory;
  }

  async restore(memory, { attempt }) {
    if (mappedIn === attempt) await reach('restore');
    this.memory = memory;
  }

  async dispose() {
    if (this.given) await reach('dispose');
  }
}

class Advance {
  initialize() {
    return next(1);
  }

  update(total, { params, round }) {
    const metrics = { total };
    return round < params.rounds ? next((total * 7.3) % 1, { metrics }) : done(total, { metrics });
  }
}

const parts = {
  module: import.meta.url,
  params: { rounds: 150 },
  partitions: 7,
  data: Offsets,
  map: Remember,
  reduce: (left, right) => left / 3 - right,
  update: Advance,
};

export default defineJob(parts);
export const balanced = defineJob({ ...parts, name: 'balanced', balance: true });
