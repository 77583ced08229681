import { createHash } from 'node:crypto';
import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratch } from '../../../test/functional/harness.js';
import { checkpointRounds, loadCheckpoint, saveCheckpoint } from './checkpoints.js';

const at = (round: number) => ({
  position: { round, input: Buffer.of(round, 1), state: Buffer.of(round, 2) },
  snapshots: [Buffer.of(round, 3), Buffer.of(round, 4)],
});

async function folderWith(...rounds: number[]) {
  const folder = scratch();
  for (const round of rounds) await saveCheckpoint(folder, at(round));
  return folder;
}

test("the last two are kept, and a crash's draft is cleared away", async () => {
  const folder = await folderWith(1, 9);
  writeFileSync(join(folder, '0000000020.ckpt.tmp'), 'half');
  await saveCheckpoint(folder, at(10));
  expect(readdirSync(folder).sort()).toEqual(['0000000009.ckpt', '0000000010.ckpt']);
  expect(await loadCheckpoint(folder, expect.unreachable)).toEqual(at(10));
});

test('a damaged one never takes the place of the sound one before it', async () => {
  const folder = await folderWith(5, 10);
  truncateSync(join(folder, '0000000010.ckpt'), 20);
  const warn = vi.fn();
  expect(await loadCheckpoint(folder, warn)).toEqual(at(5));
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/round 10 .* going back to the one of round 5/)]]);
  await saveCheckpoint(folder, at(20));
  expect(checkpointRounds(folder)).toEqual([20, 5]);
});

test('with both damaged, the job starts again', async () => {
  const folder = await folderWith(5, 10);
  for (const file of readdirSync(folder)) truncateSync(join(folder, file));
  const warn = vi.fn();
  expect(await loadCheckpoint(folder, warn)).toBeUndefined();
  expect(warn).toHaveBeenLastCalledWith(expect.stringContaining('the start of the job'));
});

test('one of a newer format is refused, and kept', async () => {
  const folder = await folderWith(5);
  const header = Buffer.from('{"format":2,"meta":{},"lengths":[]}\n');
  writeFileSync(join(folder, '0000000009.ckpt'), Buffer.concat([header, createHash('sha256').update(header).digest()]));
  await expect(loadCheckpoint(folder, expect.unreachable)).rejects.toMatchObject({ code: 'VERSION_MISMATCH' });
  expect(checkpointRounds(folder)).toEqual([9, 5]);
});
