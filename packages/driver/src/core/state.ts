import { AwakeClock } from './awake-clock.js';
import { Checkpointer } from './checkpointer.js';
import { DataGuard } from './data-guard.js';
import { Ledger } from './ledger.js';
import { Limits } from './limits.js';
import { Commands } from './commands.js';
import { Pool } from './pool.js';
import { Retries } from './retries.js';
import type { CoreConfig, Ending } from './types.js';

/** What the parts of the core share. */
export class State {
  readonly clock: AwakeClock;
  readonly ledger: Ledger;
  readonly out: Commands;
  readonly pool: Pool;
  readonly retries: Retries;
  readonly checkpointer: Checkpointer;
  readonly dataGuard: DataGuard;
  readonly limits: Limits;
  /** The last round in the log, or -1. */
  loggedRound: number;
  /** Whether the mappers have snapshots. */
  stateful: boolean;

  constructor(readonly config: CoreConfig) {
    const { past } = config;
    this.clock = new AwakeClock(config.tickMs);
    this.ledger = new Ledger(past.counts);
    this.out = new Commands(this.ledger);
    this.pool = new Pool(config.parts.length, config.evaluators, this.out.issue);
    this.retries = new Retries(config.maxRetries, config.retryWindowMs);
    this.checkpointer = new Checkpointer(config.checkpointIntervalMs, past.checkpoint, this.out.issue);
    this.dataGuard = new DataGuard(past.fingerprints, this.out.issue);
    this.limits = new Limits(config.roundTimeoutMs);
    this.loggedRound = past.loggedRound;
    this.stateful = (past.checkpoint?.snapshots.length ?? 0) > 0;
  }

  get progress(): Pick<Ending, 'rounds' | 'counts'> {
    return { rounds: Math.max(0, this.loggedRound), counts: this.ledger.expected };
  }
}
