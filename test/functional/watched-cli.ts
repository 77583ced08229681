import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { fixture, loggedEvents, scratch, startImru } from './harness.js';
import { LONG, WALKS, eventually } from './watched-run.js';

/** Starts a long walk as run "r", in a driver process of its own, from a copy of its source in `cwd`/source. */
export function startCliRun(job: string, flags: string[], env: Record<string, string>) {
  const cwd = scratch();
  for (const file of [...WALKS, 'mischief.js']) cpSync(fixture(file), join(cwd, 'source', file));
  const settings = ['--run-id', 'r', '--evaluators', '2', '--spares', '0', '--set', `rounds=${LONG.rounds}`, '--json'];
  const driver = startImru(['run', join('source', job), ...settings, ...flags], { cwd, env });
  const folder = join(cwd, '.imru/runs/r');
  const all = (type: string) =>
    existsSync(join(folder, 'events.jsonl')) ? loggedEvents(cwd, 'r').filter((event) => event.type === type) : [];
  return { ...driver, folder, all, nth: (type: string, n = 0) => eventually(() => all(type)[n]) };
}
