// An agent is imru's process on another host. It installs the evaluator's files, finds addresses that work, and starts
// evaluators. It speaks JSON with the driver: over SSH's own streams, or over the connection by which it has called in.
import type { LaunchConfig, ProcessId } from './launch.js';
import type { Network, Target } from './network.js';

/** Starts the agent's lines on standard output, where a login shell may print too. */
export const AGENT_MARK = '@imru ';

export const OLDEST_NODE = [20, 19] as const;

/** How an agent exits when it fails before it can speak. Slurm reports nothing else of a batch job. */
export const AgentExit = { oldNode: 80, addon: 81, noDriver: 82, network: 83, cache: 84 } as const;

/** Handed to the agent with its code. */
export interface AgentBoot {
  /** The SHA-256 of the evaluator's bundle, and of the addons to try, in order. */
  worker: string;
  addons: string[];
  /** Likewise for koffi's addon, by which evaluators share memory. There may be none. */
  koffi: string[];
  network: Network;
  /** The interface or CIDR block to which the host's addresses are limited. */
  only?: string;
  /** The driver's control socket. */
  driver: Target;
  beatIntervalMs: number;
  /** Over SSH: a Unix socket that leads to the driver's control socket. */
  tunnel?: string;
}

export type ToAgent =
  | { type: 'beat' }
  | { type: 'file'; data: string }
  | { type: 'probe'; id: number; target: Target }
  | { type: 'launch'; config: Omit<LaunchConfig, 'driver'>; cwd: string; env: Record<string, string> }
  /** The driver has heard so much more of the evaluator's lines. */
  | { type: 'credit'; evaluator: ProcessId; weight: number }
  | { type: 'kill'; evaluator: ProcessId };

export interface AgentReady {
  type: 'ready';
  platform: string;
  cores: number;
  /** A listener by which others can try the host's addresses. */
  beacon: Target;
  /** How its evaluators reach the driver. */
  driver: string;
}

export type FromAgent =
  /** One that calls in adds its launch, and its Slurm node or else its host name. */
  | { type: 'node'; version: string; os: string; arch: string; id?: ProcessId; host?: string }
  | { type: 'need'; hash: string }
  | AgentReady
  | { type: 'beat' }
  | { type: 'probed'; id: number; host?: string }
  | { type: 'line'; evaluator: ProcessId; stream: 'stdout' | 'stderr'; line: string }
  | { type: 'exit'; evaluator: ProcessId; reason: string }
  /** Its last word. */
  | { type: 'ending'; code: number; reason: string };
