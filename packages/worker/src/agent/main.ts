import type { Duplex } from 'node:stream';
import type { AgentBoot } from '#protocol/agent.js';
import { Agent } from './agent.js';

/** The parameter of the function in which the driver wraps this file's bundle. */
declare const IMRU_BOOT: AgentBoot;

// The driver's `BOOTSTRAP` leaves its connection in that global.
void new Agent(IMRU_BOOT, (globalThis as { IMRU_LINK?: Duplex }).IMRU_LINK).start();
