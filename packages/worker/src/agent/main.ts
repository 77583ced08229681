import type { AgentBoot } from '#protocol/agent.js';
import { Agent } from './agent.js';

/** The parameter of the function in which the driver wraps this file's bundle. */
declare const IMRU_BOOT: AgentBoot;

void new Agent(IMRU_BOOT).start();
