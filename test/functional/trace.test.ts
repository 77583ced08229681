import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Phase } from '#engine/spans.js';
import { decodeTrace } from '#trace/decode.js';
import { fixture, imru, scratch, startImru } from './harness.js';

const job = (...sets: string[]) => [
  'run',
  fixture('lopsided.js'),
  '--run-id=r',
  '--evaluators=1',
  '--spares=0',
  ...sets.flatMap((set) => ['--set', set]),
];
const traceFile = (cwd: string) => join(cwd, '.imru/runs/r/trace.bin');

test('a traced run gives the bits of an untraced one, its status and an export with every phase', async () => {
  const [cwd, plain] = [scratch(), scratch()];
  const args = [...job('rounds=4', 'mapMs=1', 'slow=5', 'slowMs=60'), '--checkpoint-interval-ms', '0', '--json'];
  const traced = await imru([...args, '--fault', 'throw:task=2,at=map,call=3'], { cwd });
  const untraced = await imru([...args, '--no-trace'], { cwd: plain });
  expect(traced.report).toMatchObject({ resultHash: untraced.report.resultHash, counts: { failedTasks: 1 } });
  expect(existsSync(traceFile(plain))).toBe(false);
  const refused = await imru(['trace', 'r', '--out', 'out.json'], { cwd: plain });
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/run r has no trace: it ran with --no-trace/),
  ]);

  const { trace } = (await imru(['status', 'r', '--json'], { cwd })).report;
  expect(trace.criticalPathBoundMs).toBeGreaterThan(4 * 59);
  expect(Math.max(trace.criticalPathBoundMs, trace.areaBoundMs)).toBeLessThan(trace.makespanMs);
  const { stdout } = await imru(['status', 'r'], { cwd });
  expect(stdout).toMatch(/^counts +2 attempts, 1 failed task\nidleness +mappers \d+%, update \d+%\nlimit /m);
  expect(stdout).toContain(trace.sentence);

  expect((await imru(['trace', 'r', '--out', 'out.json'], { cwd })).code).toBe(0);
  const { traceEvents } = JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8'));
  const spans = traceEvents.filter(({ cat }) => cat === 'span');
  expect(new Set(spans.map(({ name }) => name))).toEqual(new Set(Object.keys(Phase)));
  const slow = spans.filter(({ name, args }) => name === 'map' && args.of === 'partition 5');
  expect(slow.map(({ args }) => args.round)).toEqual([1, 2, 3, 4]);
  for (const { ts, dur, args } of slow) {
    const update = spans.findLast((span) => span.name === 'update' && span.args.round === args.round);
    expect([dur > 59_000, ts + dur <= update.ts]).toEqual([true, true]);
  }
  expect(traceEvents.filter(({ cat }) => cat === 'driver').map(({ name }) => name)).toEqual(['failure', 'recovery']);

  writeFileSync(traceFile(cwd), 'something else altogether');
  const damaged = await imru(['status', 'r'], { cwd });
  expect(damaged).toMatchObject({ code: 0, stderr: expect.stringMatching(/^warning: .*trace.bin is damaged/) });
});

test('the trace shows a map that is under way, outlives a killed driver and goes on with a resume', async () => {
  const cwd = scratch();
  const read = () => (existsSync(traceFile(cwd)) ? decodeTrace(readFileSync(traceFile(cwd))) : undefined);
  const first = startImru([...job('rounds=2', 'stuck=true'), '--partitions', '1'], { cwd });
  await expect
    .poll(() => read()?.rows[1]?.spans.at(-1), { timeout: 100_000 })
    .toMatchObject({ phase: Phase.map, count: 0 });
  first.child.kill('SIGKILL');
  await first.ended;

  expect((await imru(['resume', 'r'], { cwd })).code).toBe(0);
  const { rows, drivers } = read();
  expect(rows.map(({ driver, evaluator, fate }) => `${driver} ${evaluator} ${fate}`)).toEqual([
    '0 0 lost',
    '0 1 lost',
    '1 0 closed',
    '1 1 closed',
  ]);
  expect(rows[3].spans[0].start).toBeGreaterThan(drivers[1].at);
  expect(drivers[1].at).toBeGreaterThanOrEqual(rows[1].through);
});
