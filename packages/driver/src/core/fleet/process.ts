import type { RunNumber } from '#protocol/ids.js';
import type { ProcessId } from '#protocol/launch.js';
import type { Holding } from '#protocol/messages.js';
import type { Need } from './types.js';

/**
 * starting   launched, and has not said hello
 * idle       waits for a run, maybe with held data
 * called     asked to say hello again, since it may have died while idle
 * lent       serves one run
 * returning  asked to let go of that run
 * dying      killed; its last lines still belong to its run
 */
export type Phase = 'starting' | 'idle' | 'called' | 'lent' | 'returning' | 'dying';

export type Role = 'update' | 'mapper' | 'spare';

export function roleOf(slot: Need['slot']): Role {
  return slot === undefined ? 'spare' : slot === 0 ? 'update' : 'mapper';
}

export interface Loan {
  run: RunNumber;
  need: Need;
}

/** An evaluator's process, as the fleet knows it. */
export interface Process {
  readonly id: ProcessId;
  /** What it was last lent for. It keeps to that if it can: a runtime gives the update evaluator no slot of its own. */
  role: Role;
  phase: Phase;
  enteredAt: number;
  heardAt: number;
  loan?: Loan;
  /** Whether its launch is held up. Only a process that is `starting` can be. */
  delayed?: boolean;
  /** As of its last return. */
  holdings: readonly Holding[];
  /** A return is heard of twice, on the control link and in the output, as neither is in order with the other. */
  answers: { released?: { clean: boolean }; drained?: boolean };
}

export function heldBytes({ holdings }: Process): number {
  return holdings.reduce((sum, { bytes }) => sum + bytes, 0);
}
