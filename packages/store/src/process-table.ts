// This machine's processes: from /proc where there is one, since slim Linux images have no `ps`, and else from `ps`.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { CodedError } from '#api/errors.js';
import { hasCode } from './files.js';

export interface ProcessStat {
  pid: number;
  parent: number;
  /** The leader of its session or, as the `ps` of macOS does not tell that, of its process group. */
  leader: number;
  isZombie: boolean;
  birth: string;
}

/** IMRU_NO_PROC lets Linux test the way of other systems. */
const hasProc = (): boolean =>
  process.platform === 'linux' && !process.env.IMRU_NO_PROC && existsSync('/proc/self/stat');

/** Within what a pid has its meaning, as far as the system tells. */
export function machineMarks(): { boot?: string; pidNamespace?: string } {
  if (!hasProc()) return {};
  return {
    boot: fromProc(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()),
    pidNamespace: fromProc(() => readlinkSync('/proc/self/ns/pid')),
  };
}

export function statOf(pid: number): ProcessStat | undefined {
  if (!hasProc()) return fromPs(['-p', String(pid)])?.[0];
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { pid, parent: Number(fields[1]), leader: Number(fields[3]), isZombie: fields[0] === 'Z', birth: fields[19]! };
}

export function allProcesses(): ProcessStat[] {
  if (hasProc()) return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && statOf(Number(name))) || []);
  const listed = fromPs(['-A']);
  if (!listed) throw new CodedError('LAUNCH_FAILED', 'cannot list processes; see that `ps` is on the PATH');
  return listed;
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

/** Undefined if `ps` cannot be run. */
function fromPs(selection: string[]): ProcessStat[] | undefined {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((name) => ['-o', `${name}=`]);
  // Every reader must spell a time of birth alike.
  const env = { PATH: `/bin:/usr/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C', TZ: 'UTC0' };
  const ps = spawnSync('ps', [...selection, ...columns], { env, encoding: 'utf8', maxBuffer: Infinity });
  if (ps.error) return undefined;
  const rows = [...ps.stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(.*\S)/gm)];
  return rows
    .map(([, pid, parent, leader, state, birth]) => ({
      pid: Number(pid),
      parent: Number(parent),
      leader: Number(leader),
      isZombie: state!.startsWith('Z'),
      birth: birth!,
    }))
    .filter(({ pid }) => pid !== ps.pid);
}
