import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { openFleet, run } from '#driver';
import { runInProcess } from '#engine/testing.js';
import { cli, fixture, imru, scratch, start } from './harness.js';
import hoarder, { byHand } from './jobs/hoarder.js';
import tornWalk from './jobs/torn-walk.js';

const cleanHash = async (job, params = {}) => (await runInProcess(job, { params })).resultHash;

describe.skipIf(process.platform !== 'linux')('shared memory', () => {
  test('no kept value changes, whatever its way, and each run of a fleet has memory of its own', async () => {
    const fleet = await openFleet({ evaluators: 3, spares: 0, home: scratch() });
    try {
      for (const [job, params, options] of [
        [hoarder, {}, {}],
        [hoarder, { alone: true }, {}],
        [hoarder, { alone: true, dims: 9000 }, { fanOut: 1 }],
        [hoarder, { inRecord: true }, { fanOut: 1 }],
        [hoarder, { inRecord: true, dims: 9000 }, { chunkBytes: 1000 }],
        [hoarder, { dims: 9000 }, { chunkBytes: 30_000 }],
        [hoarder, { dims: 0 }, {}],
        [byHand, {}, { fanOut: 2 }],
        [byHand, { dims: 9000 }, {}],
      ]) {
        const { resultHash, metrics } = await fleet.run(job, { params, ...options });
        expect(resultHash).toBe(await cleanHash(job, params));
        expect([2, 3, 4]).toContain(metrics.mapped);
        expect(metrics).toMatchObject({ open: metrics.mapped, modes: 0o600 });
      }
      const { resultHash, metrics } = await fleet.run(hoarder, { sharedMemory: false });
      expect([resultHash, metrics.mapped, metrics.open]).toEqual([await cleanHash(hoarder), 0, 0]);
    } finally {
      await fleet.close();
    }
  });

  test('a resume keeps --no-shared-memory', async () => {
    const cwd = scratch();
    const flags = [
      '--run-id=r',
      '--no-shared-memory',
      '--max-retries=0',
      '--fault=throw:task=0,at=map',
      '--spares=0',
      '--evaluators=1',
    ];
    expect((await imru(['run', fixture('hoarder.js'), ...flags], { cwd })).code).toBe(1);
    const { report } = await imru(['resume', 'r', '--json'], { cwd });
    expect([report.resultHash, report.metrics.mapped]).toEqual([await cleanHash(hoarder), 0]);
  });

  // The limit on a file's size holds for a segment too, and so stands for memory that has run out.
  test('what finds no room goes by socket', async () => {
    const flags = ['--set=dims=140000', '--chunk-bytes=100000', '--evaluators=2', '--spares=0', '--json'];
    const args = [process.execPath, cli, 'run', fixture('hoarder.js'), ...flags, '--checkpoint-interval-ms=1000000'];
    const { stdout } = await start('bash', ['-c', 'ulimit -f 1024; exec "$@"', 'bash', ...args]).ended;
    const { resultHash, counts, metrics } = JSON.parse(stdout);
    expect([resultHash, counts.attempts]).toEqual([await cleanHash(hoarder, { dims: 140_000 }), 1]);
    expect(metrics.bytes).toBeGreaterThan(900_000);
    expect(metrics.bytes).toBeLessThanOrEqual(1024 * 1024);
  });

  test.each([
    { signal: 'SIGKILL', attempts: 2 },
    { signal: 'SIGCONT', attempts: 1 },
  ])('a writer that stops in mid-write and gets $signal changes no bit', async ({ signal, attempts }) => {
    const [folder, params] = [scratch(), { rounds: 30, dims: 1024 }];
    writeFileSync(join(folder, 'tear'), '');
    const running = run(tornWalk, { params, evaluators: 2, spares: 0, home: folder, env: { TEAR_FOLDER: folder } });
    const waiting = { timeout: 60_000, interval: 10 };
    await vi.waitUntil(() => existsSync(join(folder, 'torn')), waiting);
    const pid = readFileSync(join(folder, 'torn'), 'utf8');
    await vi.waitUntil(() => readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') T '), waiting);
    process.kill(Number(pid), signal);
    const { resultHash, counts } = await running;
    expect([resultHash, counts.attempts]).toEqual([await cleanHash(tornWalk, params), attempts]);
  });
});
