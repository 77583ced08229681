import type { TaskId } from '#api/report.js';
import type { Network } from './network.js';

/** One launch of one evaluator, by its fleet's count. It is never used again. */
export type ProcessId = number;

/** What an evaluator reads from its standard input, as JSON, when it starts. */
export interface LaunchConfig {
  id: ProcessId;
  /** The driver's control socket. */
  driver: string;
  /** Where peers reach the evaluator: a local socket's endpoint or, with `network`, its host's address. */
  listen: string;
  network?: Network;
  /** The host's name, as the user knows it. */
  host?: string;
  /** A folder of local sockets, to remove if the driver dies before it can. */
  socketFolder?: string;
  beatIntervalMs: number;
  memoryMb?: number;
}

/**
 * Lines that an evaluator writes to its standard error for the driver, among those of its logger. Unlike a message,
 * a line is out of the process when the call returns, so it survives a crash that follows at once.
 */
export type Note =
  | { imru: 'running'; imruTask?: TaskId }
  | { imru: 'disposing'; underWay: boolean }
  | { imru: 'exit'; reason: string }
  | { imru: 'out-of-memory' };

/** The last line that an evaluator writes for a run. */
export const DRAINED_NOTE = '{"imru":"drained"}';

/** The routing id of an evaluator's control socket, or of the socket that its watchdog beats on. */
export function routingId(id: ProcessId, socket: 'control' | 'beat'): string {
  return `imru-${socket}-${id}`;
}

export function processOf(routing: Buffer): ProcessId | undefined {
  const digits = /^imru-(?:control|beat)-(\d+)$/.exec(routing.toString())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function currentPlatform(): string {
  // Patch releases of V8 leave its arithmetic alone.
  return `V8 ${process.versions.v8.split('.', 2).join('.')} on ${process.arch}`;
}
