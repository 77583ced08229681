import { expect, test } from 'vitest';
import { FleetCore } from './fleet-core.js';

const TICK_MS = 100;
const affinity = { loader: 'l', plan: 'p', params: [] };

/** Plays the shell, the runs and the processes to a real `FleetCore`. Each move returns what it did, as lines. */
function play(size: number, launchTimeoutMs = 3000) {
  const core = new FleetCore({ size, heartbeatTimeoutMs: 1000, launchTimeoutMs, tickMs: TICK_MS });
  const beating = new Set<number>();
  let clockMs = 0;
  const read = ({ type, run, process, to, message, evaluators, evaluator, from, failed }) => {
    if (type === 'launch') beating.add(process);
    if (type === 'send') return `${message.type} p${to}`;
    if (type === 'admit') return `admit run ${run} on ${evaluators}`;
    if (type === 'deliver') return message.type === 'beat' ? [] : `run ${run} hears ${message.type} from e${from}`;
    if (type === 'deliver-delay') return `run ${run} need not wait for e${evaluator}`;
    if (type === 'deliver-exit') return `run ${run} loses e${evaluator}`;
    return run === undefined ? `${type} p${process}${failed ? ', failed' : ''}` : `${type} run ${run}`;
  };
  const hear = (event) => core.handle(event, clockMs).flatMap(read);
  const says = (from: number, type: string, fields = {}) =>
    hear({ type: 'message', from, message: { type, ...fields } });
  return {
    beating,
    hear,
    says,
    ask: (run: number, evaluators?: number) =>
      hear({ type: 'ask', run, demand: { evaluators, partitions: 8, affinity } }),
    /** The update evaluator, and one for each list of partitions. */
    borrow: (run: number, ...shares: number[][]) =>
      hear({
        type: 'borrow',
        run,
        needs: [[], ...shares].map((partitions, i) => ({ evaluator: i, slot: i, partitions })),
      }),
    giveBack: (run: number, stuck = []) => hear({ type: 'give-back', run, stuck }),
    returns: (process: number, partitions = [], clean = true) => [
      ...says(process, 'released', { clean, holdings: partitions.length ? [{ affinity, partitions, bytes: 8 }] : [] }),
      ...hear({ type: 'drained', process }),
    ],
    exits: (process: number) => hear({ type: 'exit', process, reason: 'SIGKILL' }),
    wait(durationMs: number) {
      const lines = [];
      for (const end = clockMs + durationMs; clockMs < end;) {
        clockMs += TICK_MS;
        lines.push(...hear({ type: 'tick' }), ...[...beating].flatMap((id) => says(id, 'beat')));
      }
      return lines;
    },
  };
}

/** Run 0 has all of a fleet of two: p0 for its update task, p1 and p2 for its partitions. */
function busy() {
  const fleet = play(2);
  expect(fleet.ask(0)).toEqual(['admit run 0 on 2']);
  expect(fleet.borrow(0, [0, 1], [2, 3])).toEqual(['launch p0', 'launch p1', 'launch p2']);
  for (const id of [0, 1, 2]) fleet.says(id, 'hello');
  return fleet;
}

/** That run is over, and its partitions have changed places. */
function idle() {
  const fleet = busy();
  fleet.giveBack(0);
  expect([fleet.returns(0), fleet.returns(1, [2, 3]), fleet.returns(2, [0, 1])]).toEqual([[], [], ['settle run 0']]);
  return fleet;
}

test('the next run starts once every process has answered twice, and hears nothing of the one before', () => {
  const fleet = busy();
  expect(fleet.ask(1)).toEqual([]);
  expect(fleet.giveBack(0, [2])).toEqual(['release p0', 'release p1', 'kill p2']);
  expect([...fleet.says(1, 'ready'), ...fleet.returns(0, [], false)]).toEqual(['kill p0']);
  expect(fleet.hear({ type: 'drained', process: 1 })).toEqual([]);
  expect(fleet.says(1, 'released', { clean: true, holdings: [] })).toEqual(['settle run 0', 'admit run 1 on 2']);
});

test('partitions go to the processes that hold them, even if another need has no match', () => {
  const fleet = idle();
  fleet.exits(2);
  fleet.ask(1);
  expect(fleet.borrow(1, [0, 1], [2, 3])).toEqual(['call p0', 'launch p3', 'call p1']);
  expect(fleet.says(1, 'hello')).toEqual(['run 1 hears hello from e2']);
});

test('a process that died or froze while idle is replaced without the run hearing of it', () => {
  const fleet = idle();
  fleet.ask(1);
  expect(fleet.borrow(1, [0, 1], [2, 3])).toEqual(['call p0', 'call p2', 'call p1']);
  fleet.says(0, 'hello');
  expect(fleet.exits(2)).toEqual(['launch p3']);
  expect(fleet.wait(1100)).toEqual(['kill p1, failed', 'launch p4']);
  expect([...fleet.exits(1), ...fleet.exits(3)]).toEqual(['run 1 loses e1']);
});

test('a run with other data leaves the spare a spare, so that the fleet does not grow with each job', () => {
  const fleet = idle();
  const spare = (run: number) => fleet.hear({ type: 'borrow', run, needs: [{ evaluator: 3, partitions: [] }] });
  fleet.ask(2);
  expect(fleet.borrow(2, [4], [5])).toEqual(['call p0', 'call p1', 'call p2']);
  expect(spare(2)).toEqual(['launch p3']);
  fleet.giveBack(2);
  for (const id of [0, 1, 2, 3]) fleet.says(id, 'hello');
  fleet.ask(3);
  expect([fleet.borrow(3, [6], [7]), spare(3)]).toEqual([['call p0', 'call p1', 'call p2'], ['call p3']]);
});

test('a process that is ready is lent before one that is still starting', () => {
  const fleet = play(2);
  fleet.hear({ type: 'warm-up' });
  for (const id of [0, 2]) fleet.says(id, 'hello');
  fleet.ask(0, 1);
  expect(fleet.borrow(0, [0])).toEqual(['call p0', 'call p2']);
  for (const id of [0, 2]) fleet.says(id, 'hello');
  expect(fleet.wait(3100)).toEqual(['kill p1, failed']);
});

test('idle processes that fall silent, and returning ones that hang, are killed', () => {
  const silent = idle();
  silent.beating.delete(1);
  expect(silent.wait(1100)).toEqual(['kill p1, failed']);

  const hung = busy();
  hung.giveBack(0);
  for (const id of [0, 1]) hung.returns(id);
  expect([hung.wait(5000), hung.wait(100)]).toEqual([[], ['kill p2', 'settle run 0']]);
});

test('a run gets past one that took everything once that has run for a second, and the extra processes go again', () => {
  const fleet = busy();
  expect([...fleet.ask(1), ...fleet.wait(2000)]).toEqual([]);
  fleet.says(0, 'progress');
  expect([fleet.wait(900), fleet.wait(100)]).toEqual([[], ['admit run 1 on 1']]);
  expect(fleet.borrow(1, [0])).toEqual(['launch p3', 'launch p4']);
  for (const id of [3, 4]) fleet.says(id, 'hello');
  fleet.says(3, 'progress');
  expect([...fleet.ask(2), ...fleet.ask(3), ...fleet.wait(5000)]).toEqual(['admit run 2 on 1']);

  for (const run of [3, 2, 1, 0]) fleet.giveBack(run);
  for (const id of [0, 1, 2, 3, 4]) fleet.returns(id, id === 4 ? [0] : []);
  expect(fleet.wait(31_000)).toEqual(['kill p3']);
});

test.each([
  [1, undefined],
  [2, 2],
])('on a fleet of %i, a run that asks for %s gets past a long one', (size, evaluators) => {
  const fleet = play(size);
  fleet.ask(0);
  fleet.borrow(0);
  for (const type of ['hello', 'progress']) fleet.says(0, type);
  expect([fleet.ask(1, evaluators), fleet.wait(1000)]).toEqual([[], [`admit run 1 on ${size}`]]);
});

test('shares that runs name are never exceeded, and are served in order', () => {
  const fleet = play(4);
  expect([fleet.ask(0, 3), fleet.ask(1, 2), fleet.ask(2, 1)]).toEqual([['admit run 0 on 3'], [], []]);
  fleet.borrow(0);
  fleet.says(0, 'hello');
  fleet.says(0, 'progress');
  expect(fleet.wait(5000)).toEqual([]);
  expect(fleet.giveBack(1)).toEqual(['settle run 1', 'admit run 2 on 1']);
});

test('a run hears that a launch is held up, and gets a process that has come free in its place', () => {
  const fleet = play(2);
  for (const run of [0, 1]) {
    fleet.ask(run, 1);
    fleet.borrow(run, [0, 1]);
  }
  for (const id of [0, 1, 2]) fleet.says(id, 'hello');
  expect(fleet.hear({ type: 'delay', process: 3 })).toEqual(['run 1 need not wait for e1']);
  expect(fleet.wait(3 * TICK_MS)).toEqual(['warn run 1']);
  fleet.giveBack(0);
  for (const id of [0, 1]) fleet.returns(id);
  expect(fleet.wait(TICK_MS)).toEqual(['call p0']);
  expect(fleet.says(0, 'hello')).toEqual(['run 1 hears hello from e1']);
  fleet.ask(2, 1);
  expect(fleet.borrow(2, [0], [1]).join()).toMatch(/run 2 need not wait for e\d/);
});

test('of two runs that each hold one process under a limit, the later gives its own up, and both are told', () => {
  const fleet = play(2);
  for (const run of [0, 1]) {
    fleet.ask(run, 1);
    fleet.borrow(run, [0, 1]);
  }
  for (const id of [0, 2]) fleet.says(id, 'hello');
  for (const process of [1, 3]) fleet.hear({ type: 'delay', process });
  expect(fleet.wait(TICK_MS)).toEqual(['warn run 0', 'warn run 1', 'release p2', 'run 1 loses e0']);
  expect(fleet.wait(TICK_MS)).toEqual([]);
  fleet.returns(2);
  expect(fleet.wait(TICK_MS)).toEqual(['call p2']);
  expect(fleet.says(2, 'hello')).toEqual(['run 0 hears hello from e1']);
});

test('an idle process stands in for a launch that has been queued for a minute', () => {
  const fleet = play(2, Infinity);
  for (const run of [0, 1]) {
    fleet.ask(run, 1);
    fleet.borrow(run, [0, 1]);
  }
  for (const id of [0, 1, 2]) fleet.says(id, 'hello');
  fleet.giveBack(0);
  for (const id of [0, 1]) fleet.returns(id);
  expect(fleet.wait(60_000)).toEqual([]);
  expect(fleet.wait(TICK_MS)).toEqual(['call p0']);
});
