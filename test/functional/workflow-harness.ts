import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { readWorkflow } from '#store/workflow/read.js';
import { fixture, loggedEvents, project } from './harness.js';

/** A folder with the bowl job as `job.js`. A file that is not text is written as JSON. */
export function workspace(files: Record<string, unknown> = {}) {
  const texts = Object.entries(files).map(([name, it]) => [name, typeof it === 'string' ? it : JSON.stringify(it)]);
  const cwd = project({ 'job.js': readFileSync(fixture('bowl.js'), 'utf8'), ...Object.fromEntries(texts) });
  const home = join(cwd, '.imru');
  const path = (name: string) => join(cwd, name);
  const lines = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8').trim().split('\n') : []);
  return {
    cwd,
    home,
    path,
    lines,
    json: (name: string) => JSON.parse(readFileSync(path(name), 'utf8')),
    stored: (runId: string) => readWorkflow(new RunFolder(home, runId)),
    events: (runId: string, type: string) => loggedEvents(cwd, runId).filter((event) => event.type === type),
  };
}

/** Asks until the answer is truthy. An exception counts as not yet. */
export function eventually<T>(ask: () => T) {
  const answer = async () => {
    const found = await ask();
    if (!found) throw new Error(`still not so: ${String(ask)}`);
    return found;
  };
  return vi.waitFor(answer, { timeout: 100_000, interval: 20 });
}
