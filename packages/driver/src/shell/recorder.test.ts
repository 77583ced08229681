import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RunFolder } from '#store/run-folder.js';
import { Recorder } from './recorder.js';

function newHome() {
  const home = mkdtempSync(join(tmpdir(), 'imru-recorder-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

async function heldFolder(home: string) {
  const folder = new RunFolder(home, 'r');
  onTestFinished(await folder.createWith({ createdAt: performance.now() }, async () => {}));
  return folder;
}

const recorderOf = (folder: RunFolder) => new Recorder(folder, 0, {}, expect.unreachable, expect.unreachable);

test('a large result is stored as it came, whatever a listener does to it meanwhile', async () => {
  const folder = await heldFolder(newHome());
  const recorder = recorderOf(folder);
  const event = { type: 'round', round: 1, durationMs: 1, time: 0, result: { weights: new Int32Array(100_000) } };
  recorder.add(event);
  event.result.weights[0] = 7;
  await recorder.catchUp();
  recorder.close({ status: 'succeeded' });
  const { weights } = JSON.parse(readFileSync(folder.file('events.jsonl'), 'utf8')).result;
  expect([event.result.weights[0], weights[0], weights.length]).toEqual([7, 0, 100_000]);
});

test("a driver that has lost its lock before it opens the log does not cut another's", async () => {
  const home = newHome();
  const stale = await heldFolder(home);
  rmSync(stale.path, { recursive: true });
  const log = (await heldFolder(home)).file('events.jsonl');
  writeFileSync(log, '{}\n');
  expect(() => recorderOf(stale)).toThrow('was deleted');
  expect(readFileSync(log, 'utf8')).toBe('{}\n');
});
