// Misbehaviour that a test asks for through $MISCHIEF. It is not a parameter, so that a resume is free of it.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const rules = JSON.parse(process.env.MISCHIEF ?? '[]');
const hoard = [];

function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}

const acts = {
  spin: ({ ms = Infinity }) => spin(ms),
  'spin-soon': ({ ms }) => void setTimeout(() => spin(ms), 20),
  exit: () => process.exit(7),
  throw() {
    throw new Error('mischief');
  },
  'throw-later': () => new Promise(() => setImmediate(() => acts.throw())),
  async wait({ file }) {
    while (!existsSync(file)) await sleep(10);
  },
  'fill-heap'() {
    for (;;) hoard.push(Array.from({ length: 10_000 }, () => ({})));
  },
  'fill-arrays'() {
    while (hoard.length < 128) hoard.push(new Uint8Array(8 << 20).fill(1));
    spin(Infinity);
  },
  /** Holds `mb` on the heap, and replaces all of it ten times. */
  churn({ mb }) {
    for (let i = 0; i < 10 * mb; i++) hoard[i % mb] = Array(1 << 17).fill(i + 0.5);
  },
};

/** A rule applies where each of its `at`, `task`, `round` and `attempt` matches, and once its file `after` exists. */
export async function misbehave(at, task, { round, attempt, logger }) {
  const here = { at, task, round, attempt };
  for (const rule of rules) {
    if (Object.keys(here).some((key) => key in rule && rule[key] !== here[key])) continue;
    if (rule.after && !existsSync(rule.after)) continue;
    if (rule.act === 'pace') await sleep(rule.ms ?? 50);
    else {
      logger.info(rule.act);
      await acts[rule.act](rule);
    }
  }
}
