import { CodedError } from '#api/errors.js';
import { AgentExit, OLDEST_NODE } from '#protocol/agent.js';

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
    case AgentExit.install: {
      const fix =
        'it needs glibc 2.35 or musl, and a cache folder that allows execution, which XDG_CACHE_HOME can name';
      return new HostProblem(host, 'addon', reason ?? "ZeroMQ's addon could not be installed", fix);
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
