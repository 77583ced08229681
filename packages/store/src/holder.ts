import { hostname } from 'node:os';
import { hasCode } from './files.js';
import { machineMarks, statOf } from './process-table.js';

/** The process behind a claim. The optional fields tell it from another with its pid. */
export interface Holder {
  pid: number;
  host: string;
  boot?: string;
  pidNamespace?: string;
  /** When it started, in whatever form the system gives that. */
  birth?: string;
}

export function thisProcess(): Holder {
  return holderOf(process.pid);
}

/** For a process of this machine. */
export function holderOf(pid: number): Holder {
  return { pid, host: hostname(), ...machineMarks(), birth: statOf(pid)?.birth };
}

/** A process on another host or in another container is unseen. */
export function sightOf(holder: Holder): 'alive' | 'dead' | 'unseen' {
  const { boot, pidNamespace } = machineMarks();
  if (holder.host !== hostname()) return 'unseen';
  if (holder.boot && boot && holder.boot !== boot) return 'dead';
  if (holder.pidNamespace !== pidNamespace) return 'unseen';
  const stat = statOf(holder.pid);
  if (stat) return stat.isZombie || stat.birth !== (holder.birth ?? stat.birth) ? 'dead' : 'alive';
  try {
    process.kill(holder.pid, 0);
    return 'alive';
  } catch (error) {
    // Another user's process may be hidden from the table.
    return hasCode(error, 'EPERM') ? 'alive' : 'dead';
  }
}
