import { CodedError } from '#api/errors.js';
import { AgentExit, OLDEST_NODE } from '#protocol/agent.js';
import type { Target } from '#protocol/network.js';
import type { Check } from '../runtimes/runtime.js';

export const STAGES = ['login', 'node', 'addon', 'to driver', 'peers'] as const;
export type Stage = (typeof STAGES)[number] | 'submit';

/** Why a host cannot be used, and what to do about it. */
export class HostProblem extends CodedError {
  constructor(
    readonly host: string,
    readonly stage: Stage,
    readonly problem: string,
    readonly fix: string,
    /** Whether it may pass by itself, as a host that is down may. A run goes on without such a host. */
    readonly passing = false,
  ) {
    super('LAUNCH_FAILED', `${host}: ${problem}; ${fix}`);
  }
}

export function failedCheck({ host, stage, problem, fix }: HostProblem): Check {
  return { host, check: stage, ok: false, detail: problem, fix };
}

export function unreachableFrom(others: string[], host: string, { hosts, port }: Target, moreFixes = ''): HostProblem {
  const problem = `${others.join(' and ')} cannot reach it (port ${port} at ${hosts.join(', ')})`;
  const fix = `open a --port-range in its firewall, or name the network with --interface${moreFixes}`;
  return new HostProblem(host, 'peers', problem, fix, true);
}

const NODE_FIX = `install Node ${OLDEST_NODE.join('.')} or later there, or give its path with --remote-node`;

export function oldNode(host: string, version?: string): HostProblem {
  return new HostProblem(host, 'node', `Node ${version ?? 'there'} is too old`, NODE_FIX);
}

/** What an agent's exit code says, if it is one that says anything. */
export function problemOfExit(host: string, code: number | null, reason?: string): HostProblem | undefined {
  switch (code) {
    case 126:
    case 127:
      return new HostProblem(
        host,
        'node',
        `Node was not found, or cannot be run${reason ? ` (${reason})` : ''}`,
        NODE_FIX,
      );
    case AgentExit.oldNode:
      return oldNode(host);
    case AgentExit.addon:
      return new HostProblem(host, 'addon', reason ?? "ZeroMQ's addon does not load", 'it needs glibc 2.35 or musl');
    case AgentExit.cache: {
      const fix = 'free 5 MB there, or set XDG_CACHE_HOME on that host to a folder with room that allows execution';
      return new HostProblem(host, 'addon', reason ?? "no folder can hold imru's files", fix);
    }
    case AgentExit.noDriver: {
      const fix =
        'open a --port-range in the firewall, name a --driver-address, or over SSH let sshd forward Unix sockets';
      return new HostProblem(host, 'to driver', reason ?? 'it cannot reach the driver', fix);
    }
    case AgentExit.network:
      return new HostProblem(host, 'peers', reason ?? 'it cannot listen', 'check --interface and --port-range');
    default:
      return undefined;
  }
}
