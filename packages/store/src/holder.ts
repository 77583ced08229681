import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from './files.js';

/** The process behind a claim. The optional fields, which only Linux has, tell it from another with its pid. */
export interface Holder {
  pid: number;
  host: string;
  boot?: string;
  pidNamespace?: string;
  /** The clock tick at which it started. */
  birth?: string;
}

export function thisProcess(): Holder {
  return holderOf(process.pid);
}

/** For a process of this machine. */
export function holderOf(pid: number): Holder {
  return {
    pid,
    host: hostname(),
    boot: fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()),
    pidNamespace: fromProc(() => readlinkSync('/proc/self/ns/pid')),
    birth: statOf(pid)?.birth,
  };
}

/** False only for a process that is known to have ended. One on another host or in another container is out of sight. */
export function mayBeAlive(holder: Holder): boolean {
  const self = thisProcess();
  if (holder.host !== self.host) return true;
  if (holder.boot && self.boot && holder.boot !== self.boot) return false;
  if (holder.pidNamespace !== self.pidNamespace) return true;
  const stat = statOf(holder.pid);
  if (stat) return stat.state !== 'Z' && stat.birth === holder.birth;
  try {
    return process.kill(holder.pid, 0);
  } catch (error) {
    // Another user's process may be hidden in /proc.
    return hasCode(error, 'EPERM');
  }
}

export function statOf(pid: number): { state?: string; parent: number; session: number; birth?: string } | undefined {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields && { state: fields[0], parent: Number(fields[1]), session: Number(fields[3]), birth: fields[19] };
}

/** Any other failure, such as a lack of file handles, says nothing about the process. */
function fromProc(read: () => string): string | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}
