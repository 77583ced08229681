import { readFileSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imru, scratch, start } from './harness.js';
import { LONG, PACE, eventually, expectClean, mischief, startResume, startRun } from './watched-run.js';

const truncate = (path) => truncateSync(path, statSync(path).size - 40);

function flipBit(path) {
  const bytes = readFileSync(path);
  bytes[bytes.length - 40] ^= 1;
  writeFileSync(path, bytes);
}

test.each([
  ['truncated', 'walk.js', truncate],
  ['bit-flipped', 'walk-with-momentum.js', flipBit],
])('a %s checkpoint gives a warning, and the previous one is used', async (_, job, damage) => {
  const run = startRun(job, { params: LONG, evaluators: 1, checkpointIntervalMs: 0, env: mischief(PACE) });
  await run.nth('checkpoint', 1);
  await run.cancel();
  const [previous, latest] = readdirSync(join(run.folder, 'checkpoints')).sort();
  damage(join(run.folder, 'checkpoints', latest));
  const resumed = startResume(run.cwd);
  await expectClean(await resumed.report, run.cwd, job, LONG);
  expect(resumed.all('warning')).toMatchObject([{ message: expect.stringContaining(`${latest}) is damaged`) }]);
  expect(resumed.all('attempt')[0].afterRound).toBe(parseInt(previous, 10));
});

test('a run whose own files are missing or of a newer format is refused, and left as it was', async () => {
  const run = startRun('walk.js', { evaluators: 1, maxRetries: 0, fault: 'throw:task=0,at=map,call=3' });
  await run.report;
  const refusalWith = async (name, change) => {
    const path = join(run.folder, name);
    const bytes = readFileSync(path);
    change(path);
    const { error } = await startResume(run.cwd).report;
    writeFileSync(path, bytes);
    return `${error.code}: ${error.message}`;
  };
  const edit = (fields) => (path) =>
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...fields }));
  expect(await refusalWith('bundle.js', rmSync)).toMatch(/^STORE_FAILED: cannot read .*bundle\.js/);
  expect(await refusalWith('plan.bin', flipBit)).toMatch(/^STORE_FAILED: .*plan\.bin is damaged/);
  expect(await refusalWith('run.json', edit({ format: 2 }))).toMatch(/^VERSION_MISMATCH: .*upgrade imru/);
  expect(await refusalWith('run.json', edit({ platform: 'V8 1.0 on vax' }))).toMatch(/--allow-mixed-platforms/);
  await expectClean(await startResume(run.cwd).report, run.cwd, 'walk.js');
});

test('an input that changes before a reload fails with DATA_CHANGED, until it is put back', async () => {
  const params = { file: join(scratch(), 'input') };
  writeFileSync(params.file, '2');
  const run = startRun('walk.js', {
    params,
    fault: 'kill:task=3,at=map,call=3',
    onEvent: (event) => event.type === 'failure' && writeFileSync(params.file, '5'),
  });
  expect((await run.report).error).toMatchObject({
    code: 'DATA_CHANGED',
    message: expect.stringMatching(/^partition 2/),
  });
  expect((await startResume(run.cwd).report).error.code).toBe('DATA_CHANGED');
  writeFileSync(params.file, '2');
  await expectClean(await startResume(run.cwd).report, run.cwd, 'walk.js', params);
});

/** A folder on a disk of 1 MiB, which is mounted in a namespace of its own and reached through its holder's /proc. */
async function smallDisk(skip) {
  const mount = 'mount -t tmpfs -o size=1m tmpfs "$PWD" && echo mounted && exec cat';
  const holder = start('sh', ['-c', 'exec unshare -rm sh -c "$0"', mount]);
  await eventually(() => holder.output.stdout || holder.child.exitCode !== null);
  if (!holder.output.stdout) skip(`needs a tmpfs in \`unshare -rm\`: ${(await holder.ended).stderr}`);
  const path = join(`/proc/${holder.child.pid}/root`, holder.cwd);
  const fill = () => expect(() => writeFileSync(join(path, 'filler'), Buffer.alloc(2 << 20))).toThrow('ENOSPC');
  return { path, fill, free: () => rmSync(join(path, 'filler')) };
}

test('a full disk fails the run with STORE_FAILED, and it resumes once there is room', async ({ skip }) => {
  const disk = await smallDisk(skip);
  const job = 'walk-with-momentum.js';
  const run = startRun(job, { cwd: disk.path, params: LONG, checkpointIntervalMs: 0, env: mischief(PACE) });
  const { round } = await run.nth('checkpoint');
  disk.fill();
  const full = { code: 'STORE_FAILED', message: expect.stringMatching(/ENOSPC.*free some space/) };
  expect((await run.report).error).toMatchObject(full);
  disk.free();
  disk.fill();
  expect((await startResume(disk.path).report).error).toMatchObject(full);
  disk.free();
  const resumed = startResume(disk.path);
  const report = await resumed.report;
  await expectClean(report, disk.path, job, LONG);
  expect(resumed.all('attempt')[0].afterRound).toBeGreaterThanOrEqual(round);

  disk.fill();
  expect(await startResume(disk.path).report).toEqual(report);
  expect((await imru(['rm', 'r'], { env: { IMRU_HOME: join(disk.path, '.imru') } })).code).toBe(0);
  expect(readdirSync(join(disk.path, '.imru/runs'))).toEqual([]);
});

test('a run that does not fit on the disk is refused, and leaves nothing', async ({ skip }) => {
  const disk = await smallDisk(skip);
  const { error } = await startRun('walk.js', { cwd: disk.path, data: [new Uint8Array(2 << 20)] }).report;
  expect(error.code).toBe('STORE_FAILED');
  expect(readdirSync(join(disk.path, '.imru/runs'))).toEqual([]);
});
