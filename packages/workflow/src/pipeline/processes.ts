import { allProcesses } from '#store/process-table.js';

/** How long a keeper takes at most to end its command. */
export const KEEPER_LIMIT_MS = 5000;

/** The live processes of the session that `leader` began, and all that descend from them. */
export function familyOf(leader: number): number[] {
  const all = allProcesses().filter(({ isZombie }) => !isZombie);
  const family = new Set(all.filter((it) => it.leader === leader).map(({ pid }) => pid));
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
