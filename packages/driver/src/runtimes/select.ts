import { badOption } from '#engine/plan.js';
import type { RemoteOptions } from '../deploy/network-options.js';
import { local } from './local.js';
import type { Runtime } from './runtime.js';
import { slurm } from './slurm/slurm.js';
import { readHostfile } from './ssh/hosts.js';
import { ssh } from './ssh/ssh.js';

/** Where evaluators run: `runtime`, or the same as the command line's flags. By default, on this machine. */
export interface RuntimeOptions extends RemoteOptions {
  runtime?: Runtime;
  /** A list, or names with commas between them. */
  hosts?: string | readonly string[];
  /** A file with a line for each host: `HOST [slots=N] [address=IP]`. */
  hostfile?: string;
  sshConfig?: string;
  slurm?: boolean;
  slurmPartition?: string;
  slurmAccount?: string;
  slurmTime?: string;
  slurmMemory?: string;
  slurmArg?: readonly string[];
}

const REMOTE = ['remoteNode', 'interface', 'driverAddress', 'portRange', 'encryption'] as const;
const SLURM = ['slurmPartition', 'slurmAccount', 'slurmTime', 'slurmMemory', 'slurmArg'] as const;

/** It refuses settings that contradict each other, or that the chosen runtime would ignore. */
export function selectRuntime(options: RuntimeOptions): Runtime {
  const given = (names: readonly (keyof RuntimeOptions)[]) => names.filter((name) => options[name] !== undefined);
  const [choice, other] = given(['runtime', 'hosts', 'hostfile', 'slurm']).filter((name) => options[name] !== false);
  if (other) throw badOption(`${choice} and ${other} both say where to run; give one of them`);
  const overSsh = choice === 'hosts' || choice === 'hostfile';
  const [idle] = given([
    ...(overSsh ? [] : (['sshConfig'] as const)),
    ...(choice === 'slurm' ? [] : SLURM),
    ...(overSsh || choice === 'slurm' ? [] : REMOTE),
  ]);
  if (idle) {
    const needs = idle.startsWith('slurm')
      ? '--slurm'
      : `--hosts or --hostfile${idle === 'sshConfig' ? '' : ', or --slurm'}`;
    throw badOption(`${idle} applies only with ${needs}${choice === 'runtime' ? '; pass it to ssh() or slurm()' : ''}`);
  }
  const runtime = options.runtime ?? (overSsh ? sshOf(options) : choice === 'slurm' ? slurmOf(options) : local());
  runtime.validate?.();
  return runtime;
}

function remoteOf(options: RuntimeOptions): RemoteOptions {
  return Object.fromEntries(REMOTE.map((name) => [name, options[name]]));
}

function sshOf(options: RuntimeOptions): Runtime {
  const { hosts = [], hostfile, sshConfig } = options;
  const listed = typeof hosts === 'string' ? hosts.split(',').filter((name) => name.trim()) : hosts;
  return ssh({ ...remoteOf(options), sshConfig, hosts: hostfile === undefined ? listed : readHostfile(hostfile) });
}

function slurmOf(options: RuntimeOptions): Runtime {
  const { slurmPartition: partition, slurmAccount: account, slurmTime: time, slurmMemory: memory, slurmArg } = options;
  return slurm({ ...remoteOf(options), partition, account, time, memory, extraArgs: slurmArg });
}
