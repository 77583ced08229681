import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { RunFolder } from '#store/run-folder.js';
import { readTrace } from '#trace/read.js';
import { fixture, loggedEvents, project, startImru } from './harness.js';
import lumpy, { balanced } from './jobs/lumpy.js';

const { resultHash } = await runInProcess(lumpy);
const UNTROUBLED = {
  attempts: 1,
  startedTasks: 8,
  completedTasks: 8,
  failedTasks: 0,
  lostTasks: 0,
  failedEvaluators: 0,
};

/** Starts the job with these files. It calms down at the first move or warning, or after round `calmAt`. */
function start(job, files: string[], { calmAt = Infinity, ...options } = {}) {
  const home = project(Object.fromEntries(files.map((name) => [name, ''])));
  const events = [];
  const onEvent = (event) => {
    events.push(event);
    if (['moved', 'warning'].includes(event.type) || event.round === calmAt) writeFileSync(join(home, 'calm'), '');
  };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const given = { home, runId: 'r', evaluators: 2, spares: 0, env: { LUMPY: home }, signal: stop.signal, onEvent };
  return { home, report: run(job, { ...given, ...options }), all: (type) => events.filter((it) => it.type === type) };
}

test('--balance moves a slow mapper with its state, and the terminal and the trace tell of it', async () => {
  const cwd = project({});
  const args = ['run', fixture('lumpy.js'), '--evaluators', '2', '--balance', '--run-id', 'r', '--json'];
  const imru = startImru(args, { cwd, env: { LUMPY: cwd } });
  await imru.printed(/after round \d+: moved partition [012] from evaluator 1 to 2/);
  writeFileSync(join(cwd, 'calm'), '');
  expect(JSON.parse((await imru.ended).stdout)).toMatchObject({ resultHash, counts: UNTROUBLED });
  const { moves, placement, afterRound } = loggedEvents(cwd, 'r').find(({ type }) => type === 'moved');
  const [{ partition }] = moves;
  expect(placement.map(({ tasks }) => tasks)).toEqual([
    [0, 1, 2, 3].filter((it) => it !== partition),
    [partition, 4, 5, 6],
  ]);
  expect(readTrace(new RunFolder(join(cwd, '.imru'), 'r')).moves[0]).toMatchObject({
    afterRound,
    partitions: [partition],
    from: { evaluator: 1 },
    to: { evaluator: 2 },
  });
});

test('a job that has not asked is told what it would gain, and one that is told not to balance does not', async () => {
  const [unasked, forbidden] = [start(lumpy, []), start(balanced, [], { balance: false, calmAt: 12 })];
  for (const { report, all } of [unasked, forbidden]) {
    expect(await report).toMatchObject({ resultHash });
    expect(all('moved')).toEqual([]);
  }
  expect(unasked.all('warning')).toMatchObject([
    { message: expect.stringMatching(/\d+% shorter.*`imru check`.*--balance/) },
  ]);
  expect(forbidden.all('warning')).toEqual([]);
});

test('a move is called off, at no cost, if the reload differs or a step throws', async () => {
  const reasons = {
    differ: 'it loaded other data',
    'throw-snapshot': 'Error: mischief',
    'throw-restore': 'Error: mischief',
  };
  const runs = Object.keys(reasons).map((file) => start(balanced, [file], { maxRetries: 0 }));
  for (const [i, { report, all }] of runs.entries()) {
    expect(await report).toMatchObject({ resultHash, counts: UNTROUBLED });
    expect(all('moved')).toEqual([]);
    expect(all('warning')[0].message).toMatch(/^the move of partition [012] is called off/);
    expect(all('warning')[0].message).toContain(Object.values(reasons)[i]);
  }
});

test('a death before a move is settled leaves the old placement, and one after it the new', async () => {
  const placementAfterDeathIn = async (step: string) => {
    const { home, report, all } = start(balanced, [`trap-${step}`]);
    const sprung = join(home, 'sprung');
    await vi.waitUntil(() => existsSync(sprung), { timeout: 30_000 });
    process.kill(Number(readFileSync(sprung, 'utf8')), 'SIGKILL');
    rmSync(sprung);
    writeFileSync(join(home, 'calm'), '');
    expect(await report).toMatchObject({ resultHash, counts: { attempts: 2, failedEvaluators: 1 } });
    return all('attempt')[1].placement.map(({ tasks }) => tasks.length);
  };
  expect(await Promise.all(['load', 'dispose'].map(placementAfterDeathIn))).toEqual([
    [1, 4, 3],
    [1, 3, 4],
  ]);
});
