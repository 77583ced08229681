import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { local, resume, run } from '#driver';
import type { ResumeOptions } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { fixture, loggedEvents, scratch } from './harness.js';

export const WALKS = ['walk.js', 'walk-with-momentum.js'];
/** With `PACE`, a run of this length lasts until the test has had its say. Without, it ends at once. */
export const LONG = { rounds: 600 };
export const PACE = { at: 'update', act: 'pace', ms: 100 };

export const mischief = (...rules) => ({ MISCHIEF: JSON.stringify(rules) });

/** Polls until `find` returns something. */
export const eventually = <T>(find: () => T, timeout = 100_000) => vi.waitUntil(find, { timeout, interval: 10 });

/** The tally of chatter.js, once it has risen and then stood for a second, or has passed `most`. */
export async function standstill(tally: string, most: number): Promise<number> {
  await eventually(() => statSync(tally).size);
  for (;;) {
    const { size } = statSync(tally);
    await setTimeout(1000);
    if (size > most || size === statSync(tally).size) return size;
  }
}

function watch(cwd: string, begin, { onEvent, ...options }: ResumeOptions) {
  const events = [];
  const controller = new AbortController();
  const report = begin({
    home: join(cwd, '.imru'),
    signal: controller.signal,
    onEvent(event) {
      events.push(event);
      return onEvent?.(event);
    },
    ...options,
  }).catch((error) => error.report ?? Promise.reject(error));
  const cancel = () => (controller.abort(), report);
  onTestFinished(cancel);
  const all = (type: string) => events.filter((event) => event.type === type);
  return {
    cwd,
    folder: join(cwd, '.imru/runs/r'),
    /** Resolves for a failed run too. */
    report,
    cancel,
    all,
    /** The nth event of a type, from 0, once it has happened. */
    nth: (type: string, n = 0) => eventually(() => all(type)[n]),
    /** The tasks that logged `message`, once for each time. */
    said: (message: string) => all('log').flatMap((event) => (event.message === message ? [event.task] : [])),
    failures: () => all('failure').map((event) => event.message),
  };
}

/** Starts a fixture job as run "r" of a new store, with this process as its driver. */
export function startRun(job: string, { cwd = scratch(), ...options } = {}) {
  return watch(cwd, (all) => run(fixture(job), { runId: 'r', evaluators: 2, spares: 0, ...all }), options);
}

export function startResume(cwd: string, options = {}) {
  return watch(cwd, (all) => resume('r', all), options);
}

export const pidOf = (attempt, task) => attempt.placement.find(({ tasks }) => tasks.includes(task)).pid;

/** The local runtime, with `change` applied to its cluster. */
export function alteredRuntime(change) {
  return {
    name: 'altered',
    async open(context) {
      const cluster = await local().open(context);
      change(cluster);
      return cluster;
    },
  };
}

const roundsOf = (events) =>
  events.filter(({ type }) => type === 'round').map(({ round, metrics }) => [round, metrics]);

/** Holds a run to an undisturbed one: the same hash, and each round's metrics in its log once, in order. */
export async function expectClean(report, cwd: string, job: string, params = {}) {
  const events = [];
  const { default: definition } = await import(fixture(job));
  const clean = await runInProcess(definition, { params, onEvent: (event) => events.push(event) });
  expect(report.error).toBeUndefined();
  expect(report).toMatchObject({ status: 'succeeded', rounds: clean.rounds, resultHash: clean.resultHash });
  expect(roundsOf(events)).toHaveLength(clean.rounds);
  expect(roundsOf(loggedEvents(cwd, 'r'))).toEqual(roundsOf(events));
  const { startedTasks, completedTasks, failedTasks, lostTasks, attempts } = report.counts;
  expect([startedTasks, completedTasks + failedTasks + lostTasks]).toEqual([attempts * 5, attempts * 5]);
}
