import { readdirSync } from 'node:fs';
import { statOf } from '#store/holder.js';

/** How long a keeper takes at most to end its command. */
export const KEEPER_LIMIT_MS = 5000;

/** The live processes of the session that `leader` began, and all that descend from them. */
export function familyOf(leader: number): number[] {
  const all = readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? statOf(Number(name)) : undefined;
    return stat && stat.state !== 'Z' ? { pid: Number(name), ...stat } : [];
  });
  const family = new Set(all.filter(({ session }) => session === leader).map(({ pid }) => pid));
  for (const member of family) for (const { pid, parent } of all) if (parent === member) family.add(pid);
  return [...family];
}

export function signalAll(pids: Iterable<number>, signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended meanwhile, or has become another user's.
    }
  }
}
