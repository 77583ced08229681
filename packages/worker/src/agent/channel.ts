import { createInterface } from 'node:readline';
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

export function stdioChannel(listener: Listener): Channel {
  createInterface({ input: process.stdin })
    .on('line', (line) => listener.onMessage(JSON.parse(line) as ToAgent))
    .on('close', () => listener.onClose());
  process.stdout.on('error', () => listener.onClose());
  return {
    send: (message) => void process.stdout.write(`\n${AGENT_MARK}${JSON.stringify(message)}\n`),
    drain: () => new Promise((resolve) => process.stdout.write('', () => resolve())),
  };
}
