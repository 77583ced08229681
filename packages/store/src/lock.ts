// A lock is a folder of numbered claims. The highest is the holder's. A claim is taken by linking a file to the next
// number, which only one process can do, and none is ever replaced: so two takers cannot both break a stale lock.
import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, ifPresent } from './files.js';
import { mayBeAlive, thisProcess } from './holder.js';
import type { Holder } from './holder.js';
import { parseRecord } from './json.js';

export type Claim = { release: () => void; holder?: undefined } | { release?: undefined; holder: Holder };

export function takeLock(folder: string): Claim {
  try {
    // Not recursive: a run that has just been removed must stay so.
    mkdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  const draft = join(folder, `${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, JSON.stringify(thisProcess()));
    for (;;) {
      const latest = latestClaim(folder);
      const holder = liveHolder(folder, latest);
      if (holder) return { holder };
      const claim = join(folder, String(latest + 1));
      try {
        linkSync(draft, claim);
        // Emptying a file works on a full disk too.
        return { release: () => ifPresent(() => truncateSync(claim)) };
      } catch (error) {
        if (!hasCode(error, 'EEXIST')) throw error;
      }
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The live process that holds the lock, if one does. One that cannot be checked counts as live. */
export function lockHolder(folder: string): Holder | undefined {
  return liveHolder(folder, latestClaim(folder));
}

function latestClaim(folder: string): number {
  const names = ifPresent(() => readdirSync(folder)) ?? [];
  return Math.max(0, ...names.filter((name) => /^\d+$/.test(name)).map(Number));
}

function liveHolder(folder: string, claim: number): Holder | undefined {
  const text = ifPresent(() => readFileSync(join(folder, String(claim)), 'utf8'));
  const holder = parseRecord<Holder>(text ?? '');
  return holder && mayBeAlive(holder) ? holder : undefined;
}
