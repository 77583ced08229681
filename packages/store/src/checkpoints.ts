import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError } from '#api/errors.js';
import type { EncodedPosition } from '#engine/update-task.js';
import { hasCode, ifPresent } from './files.js';
import { readSealed, writeSealed } from './sealed-file.js';

/** The update task's position after a round, with every mapper's snapshot after that round's map. */
export interface Checkpoint {
  position: EncodedPosition;
  /** By partition. Empty when the mappers carry no state. */
  snapshots: Uint8Array[];
}

const KEPT = 2;
const fileOf = (round: number): string => `${String(round).padStart(10, '0')}.ckpt`;

/** The rounds that have a checkpoint file, the latest first. */
export function checkpointRounds(folder: string): number[] {
  const files = ifPresent(() => readdirSync(folder)) ?? [];
  return files.flatMap((file) => (/^\d+\.ckpt$/.test(file) ? [parseInt(file, 10)] : [])).sort((a, b) => b - a);
}

export async function saveCheckpoint(
  folder: string,
  { position, snapshots }: Checkpoint,
  draft?: string,
): Promise<void> {
  const { round, input, state } = position;
  await writeSealed(join(folder, fileOf(round)), { meta: { round }, blobs: [input, state, ...snapshots] }, draft);
  const kept = checkpointRounds(folder).slice(0, KEPT).map(fileOf);
  // Drafts that a crash left and damaged files go too.
  for (const file of readdirSync(folder)) {
    if (/^\d+\.ckpt/.test(file) && !kept.includes(file)) rmSync(join(folder, file), { force: true });
  }
}

/** The latest checkpoint that is whole. Damaged ones are set aside, so that none is kept in place of a sound one. */
export async function loadCheckpoint(folder: string, warn: (message: string) => void): Promise<Checkpoint | undefined> {
  const rounds = checkpointRounds(folder);
  for (const [i, round] of rounds.entries()) {
    const path = join(folder, fileOf(round));
    try {
      const { meta, blobs } = await readSealed<{ round: number }>(path);
      const [input, state, ...snapshots] = blobs;
      return { position: { round: meta.round, input: input!, state: state! }, snapshots };
    } catch (error) {
      const isDamage = error instanceof CodedError ? error.code === 'STORE_FAILED' : hasCode(error, 'EIO');
      if (!isDamage) throw error;
      renameSync(path, `${path}.damaged`);
      const instead = i + 1 < rounds.length ? `the one of round ${rounds[i + 1]}` : 'the start of the job';
      warn(`the checkpoint of round ${round} (${path}) is damaged; going back to ${instead}`);
    }
  }
  return undefined;
}
