import { expect, test } from 'vitest';
import { Transcript } from '../../../../test/simulation/transcript.js';

const OUT_OF_MEMORY = { reason: 'out of memory', outOfMemory: true };

/** A run whose second attempt is starting. */
function recovering(run = Transcript.running()): Transcript {
  run.throws(1, 0);
  run.stop();
  return run;
}

test('the first start and the rounds have no limit of their own', () => {
  const run = new Transcript();
  run.boot();
  expect([...run.wait(40_000), ...run.ready(), ...run.wait(40_000)]).toEqual(['go e0']);
});

test('each dispose() has five seconds', () => {
  const run = Transcript.running();
  const disposing = (underWay: boolean) => run.hear({ type: 'disposing', evaluator: 2, underWay });
  run.throws(1, 0);
  run.stop([0, 1]);
  expect([...disposing(true), ...run.wait(4900), ...disposing(false), ...disposing(true)]).toEqual([]);
  run.hear({ type: 'running', evaluator: 2, task: 3 });
  expect(run.wait(5000)).toEqual([]);
  expect(run.wait(10).slice(0, 2)).toEqual(['kill e2', 'partition 3 hung (dispose() took over 5000 ms on host-2)']);
});

test('a busy task has four times the longest round to stop', () => {
  const run = Transcript.running();
  run.wait(10_000);
  run.finishesRound(1);
  run.throws(1, 0);
  run.stop([0, 1]);
  expect(run.wait(40_000)).toEqual([]);
  expect(run.wait(10)[0]).toBe('kill e2');
});

test("a recovery's start has a limit, which doubles each time that it is passed", () => {
  const run = recovering();
  expect(run.wait(30_010)[0]).toBe('loading timed out (after 30000 ms)');
  run.stop();
  expect(run.wait(60_200)[1]).toBe('loading timed out (after 60000 ms)');
});

test('that limit allows for what held data once took to load', () => {
  const run = new Transcript();
  run.boot();
  run.says(1, 'loaded', { partition: 0, loadMs: 5000 });
  run.ready();
  expect(recovering(run).wait(50_010)[0]).toBe('loading timed out (after 50000 ms)');
});

test('a round that waits for the driver to store its news does not time out', () => {
  const run = Transcript.running({ roundTimeoutMs: 500 });
  expect([...run.says(0, 'backlog', { bytes: 9 }), ...run.wait(2000)]).toEqual(['catch-up']);
  expect([...run.hear({ type: 'caught-up' }), ...run.wait(700)]).toEqual(['stored e0']);
  expect(run.wait(10)[0]).toBe('a round timed out (after 500 ms)');
});

test.each([
  [1, 0, 'not even one partition loads in 300 MB: raise --memory-mb (try 9600), or start a new run with both'],
  [1, 4, 'must hold 16 partitions, and 4 fit in 300 MB: raise --memory-mb (try 1200) or --evaluators (try 6)'],
  [1, 16, 'its 16 partitions load, but a round needs more than 300 MB: raise --memory-mb (try 600) or --evaluators'],
  [0, 0, 'the update task needs more than 300 MB: raise --memory-mb (try 600)'],
])('evaluator %i, twice out of memory with %i partitions loaded, ends the run with its need', (first, loaded, need) => {
  const run = new Transcript({ evaluators: 1, parts: Array(16).fill(new Uint8Array(0)), memoryMb: 300 });
  for (const id of [first, 2]) {
    run.boot();
    for (let partition = 0; partition < loaded; partition++) run.says(id, 'loaded', { partition });
    run.exits(id, OUT_OF_MEMORY);
    run.stop();
  }
  expect(run.ending.error.message).toContain('in 2 of 2 attempts (out of memory');
  expect(run.ending.error.message).toContain(need);
  expect(run.ending.error.resumeWith).toEqual(['--memory-mb', /try (\d+)/.exec(need)![1]]);
});

test('a job that runs out of memory now and then, but gets on, is retried', () => {
  const run = Transcript.running({ evaluators: 1, memoryMb: 300 });
  for (const id of [1, 2, 3]) {
    run.finishesRound(id);
    run.exits(id, OUT_OF_MEMORY);
    run.stop();
    run.boot();
    expect(run.ready()).toEqual(['go e0']);
  }
});

test.each([
  [{ reason: 'spawn node EMFILE' }, /raise `ulimit -n`/],
  [{ reason: 'SIGABRT', detail: 'Too many open files (ipc_listener.cpp:297)' }, /raise `ulimit -n`/],
  [{ reason: 'SIGKILL' }, /; see what killed it/],
  [{ reason: 'exit code 3' }, /process\.exit\(\) or a crash in `imru logs r`; a resume runs the stored code/],
])('the advice on %o fits it', (exit, advice) => {
  const run = Transcript.running({ maxRetries: 0 });
  run.exits(1, exit);
  expect(run.ending.error.message).toMatch(advice);
});
