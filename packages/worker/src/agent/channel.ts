import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { AGENT_MARK } from '#protocol/agent.js';
import type { FromAgent, ToAgent } from '#protocol/agent.js';

/** The agent's link to the driver. */
export interface Channel {
  send(message: FromAgent): void;
  /** Resolves when what was sent is on its way. */
  drain(): Promise<void>;
}

export interface Listener {
  onMessage(message: ToAgent): void;
  onClose(): void;
}

export function openChannel(input: Readable, output: Writable, listener: Listener): Channel {
  createInterface({ input })
    .on('line', (line) => listener.onMessage(JSON.parse(line) as ToAgent))
    .on('error', () => listener.onClose())
    .on('close', () => listener.onClose());
  output.on('error', () => listener.onClose());
  return {
    send: (message) => void output.write(`\n${AGENT_MARK}${JSON.stringify(message)}\n`),
    drain: () => new Promise((resolve) => output.write('', () => resolve())),
  };
}
