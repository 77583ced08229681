import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openFleet } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { fixture, scratch } from './harness.js';
import keeper from './jobs/keeper.js';
import { eventually } from './watched-run.js';

/** A fleet of this process, with a store of its own, which is closed when the test ends. */
export async function watchFleet(options = {}) {
  const home = join(scratch(), '.imru');
  const fleet = await openFleet({ evaluators: 2, spares: 0, home, ...options });
  onTestFinished(() => fleet.close());

  const watch = (begin) => {
    const events = [];
    const controller = new AbortController();
    const all = (type: string) => events.filter((event) => event.type === type);
    const said = (message: string) => all('log').filter((event) => event.message.startsWith(message));
    const report = begin({ signal: controller.signal, onEvent: (event) => events.push(event) });
    return {
      /** Resolves for a failed run too. */
      report: report.catch((error) => error.report ?? Promise.reject(error)),
      cancel: () => controller.abort(),
      all,
      said,
      until: (type: string) => eventually(() => all(type)[0]),
      /** Of the first attempt, the update task's first. */
      pids: () => all('attempt')[0].placement.map(({ pid }) => pid),
    };
  };
  const start = (params = {}, more = {}) =>
    watch((hooks) => fleet.run(fixture('keeper.js'), { params, ...more, ...hooks }));
  /** Runs keeper.js, and holds it to the same run alone. */
  const runClean = async (params = {}, more = {}) => {
    const run = start(params, more);
    const { error, resultHash, counts } = await run.report;
    expect(error).toBeUndefined();
    expect(resultHash).toBe(await hashAlone(params, more));
    return { ...run, counts, loads: run.said('load').length };
  };
  return { fleet, home, watch, start, runClean };
}

export async function hashAlone(params, { seed, partitions }: { seed?: number; partitions?: number } = {}) {
  return (await runInProcess(keeper, { params: { ...params, journal: '', paceMs: 0 }, seed, partitions })).resultHash;
}
