// A lock is a folder of numbered claims. The highest is the holder's. A claim is taken by linking a file to the next
// number, which only one process can do, and none is ever replaced: so two takers cannot both break a stale lock.
import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { hasCode, ifPresent } from './files.js';

export interface Holder {
  pid: number;
  host: string;
  /** Tells the process from a later one with its pid. Only Linux has it. */
  birth?: string;
}

export type Claim = { release: () => void; holder?: undefined } | { release?: undefined; holder: Holder };

export function takeLock(folder: string): Claim {
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `${randomUUID()}.tmp`);
  const self: Holder = { pid: process.pid, host: hostname(), birth: birthOf(process.pid) };
  try {
    writeFileSync(draft, JSON.stringify(self));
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

/** The live process that holds the lock, if one does. One on another host cannot be checked, so it counts as live. */
export function lockHolder(folder: string): Holder | undefined {
  return liveHolder(folder, latestClaim(folder));
}

function latestClaim(folder: string): number {
  const names = ifPresent(() => readdirSync(folder)) ?? [];
  return Math.max(0, ...names.filter((name) => /^\d+$/.test(name)).map(Number));
}

function liveHolder(folder: string, claim: number): Holder | undefined {
  const text = ifPresent(() => readFileSync(join(folder, String(claim)), 'utf8'));
  if (!text?.endsWith('}')) return undefined;
  const holder = JSON.parse(text) as Holder;
  return holder.host !== hostname() || isAlive(holder) ? holder : undefined;
}

function isAlive({ pid, birth }: Holder): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    // Another user's process may be hidden in /proc.
    return hasCode(error, 'EPERM');
  }
  return birthOf(pid) === birth;
}

/** The boot and the clock tick at which a process started; undefined for a zombie. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot}:${fields[19]}`;
  } catch {
    return undefined;
  }
}
