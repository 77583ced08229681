import { appendFileSync, openSync, readFileSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { replaceFile } from '#disk';
import { scratch } from '../../../test/functional/harness.js';
import { RunFolder } from './run-folder.js';

const HOUR_MS = 3_600_000;

/** A run whose holder seems to be on another host, and this host's view of it. It renews only as timers are advanced. */
async function heldAfar(fields: object) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const far = new RunFolder(scratch(), 'r');
  const release = await far.createWith({ createdAt: 1 }, async () => {});
  const claim = join(far.file('lock'), '1');
  writeFileSync(claim, JSON.stringify({ ...JSON.parse(readFileSync(claim, 'utf8')), host: 'far', ...fields }));
  const date = (offsetMs: number) => utimesSync(claim, new Date(), new Date(Date.now() + offsetMs));
  return { far, release, date, near: new RunFolder(far.home, 'r') };
}

test.each([-HOUR_MS, HOUR_MS])("this host's clock may be %i ms off", async (skewMs) => {
  const { near, date } = await heldAfar({});
  vi.setSystemTime(Date.now() + skewMs);
  expect(near.hasDriver).toBe(true);
  date(-skewMs - 60_000);
  expect(near.hasDriver).toBe(false);
});

test.each([-HOUR_MS, HOUR_MS])('a lease dated %i ms off holds if it is renewed, and else runs out', async (skewMs) => {
  const { near, date } = await heldAfar({ leaseMs: 200 });
  date(skewMs);
  const waiting = near.lock.awaitIdle();
  vi.advanceTimersByTime(1000);
  await expect(waiting).rejects.toThrow('has a driver already');
  date(skewMs);
  expect(() => near.lock.take()).toThrow('has a driver already');
  await near.lock.awaitIdle();
  near.lock.take();
  expect(near.lock.held).toBe(true);
});

test('a holder that wakes between the wait and the taking keeps its lock', async () => {
  const { near } = await heldAfar({ leaseMs: 50 });
  await near.lock.awaitIdle();
  vi.advanceTimersByTime(1000);
  expect(() => near.lock.take()).toThrow('has a driver already');
});

test('a claim without a lease never runs out', async () => {
  const { near, date } = await heldAfar({ leaseMs: undefined });
  date(-HOUR_MS);
  await expect(near.lock.awaitIdle()).rejects.toThrow('gone for good, delete');
});

test('an ousted holder changes nothing, not even with a write that it had begun', async () => {
  const { far, near, release } = await heldAfar({ leaseMs: 50 });
  const log = openSync(far.file('events.jsonl'), 'a');
  appendFileSync(log, 'before\n');
  async function* interrupted() {
    yield 'half';
    await near.lock.awaitIdle();
    near.lock.take();
  }
  const begun = replaceFile(far.file('fingerprints.json'), interrupted(), { draft: far.lock.draft() });
  await expect(begun).rejects.toThrow('ENOENT');
  appendFileSync(log, 'after\n');
  const append = () => far.lock.append(far.file('workflow.jsonl'), 'x');
  for (const write of [() => far.writeOutcome({}), () => far.reopen(), () => far.remove(), append]) {
    expect(write).toThrow('has taken r over');
  }
  release();
  expect(near.hasDriver).toBe(true);
  expect(readFileSync(far.file('events.jsonl'), 'utf8')).toBe('before\n');
  expect(readdirSync(far.path).sort()).toEqual(['checkpoints', 'events.jsonl', 'lock', 'logs', 'run.json']);
});
