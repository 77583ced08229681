import { assert } from '#api/assert.js';
import type { RunNumber } from '#protocol/ids.js';
import type { Demand } from './types.js';

/** A shorter wait costs less than new processes and another copy of the data would. */
export const PATIENCE_MS = 1000;
/** Beside long runs, the fleet lends at most this many times its size. */
const OVERDRAFT = 2;

interface Share {
  evaluators: number;
  /** Whether the run chose that number. */
  named: boolean;
  askedAt: number;
  /** When its first round ended. */
  runningSince?: number;
}

/** How many mapper evaluators each run gets, and when: first come, first served. */
export class Shares {
  private readonly waiting = new Map<RunNumber, Share>();
  private readonly granted = new Map<RunNumber, Share>();

  constructor(private readonly size: number) {}

  ask(run: RunNumber, { evaluators, partitions }: Demand, now: number): void {
    assert(!this.waiting.has(run) && !this.granted.has(run), 'a run asks once');
    const wanted = Math.min(evaluators ?? Infinity, partitions, this.size);
    this.waiting.set(run, { evaluators: wanted, named: evaluators !== undefined, askedAt: now });
  }

  onRound(run: RunNumber, now: number): void {
    const share = this.granted.get(run);
    if (share) share.runningSince ??= now;
  }

  leave(run: RunNumber): void {
    this.waiting.delete(run);
    this.granted.delete(run);
  }

  /** The runs that may start now, each with its number of evaluators. */
  grant(now: number): [RunNumber, number][] {
    const grants: [RunNumber, number][] = [];
    for (const [run, share] of this.waiting) {
      const evaluators = this.offer(share, now);
      if (evaluators === 0) break;
      this.waiting.delete(run);
      this.granted.set(run, { ...share, evaluators });
      grants.push([run, evaluators]);
    }
    return grants;
  }

  private offer({ evaluators: wanted, named, askedAt }: Share, now: number): number {
    const holders = [...this.granted.values()];
    const lent = holders.reduce((sum, { evaluators }) => sum + evaluators, 0);
    const free = this.size - lent;
    if (wanted <= free) return wanted;
    if (now - askedAt < PATIENCE_MS) return 0;

    // Taking evaluators back would move partitions, which changes the result of a job with hidden state. So what a long
    // run took, only because it was there, is lent a second time, as new processes.
    const even = Math.max(1, Math.floor(this.size / (holders.length + this.waiting.size)));
    const heldLong = holders
      .filter(({ named, runningSince = now }) => !named && now - runningSince >= PATIENCE_MS)
      .reduce((sum, { evaluators }) => sum + evaluators, 0);
    const offer = named ? wanted : Math.min(wanted, Math.max(even, free));
    return offer <= Math.min(free + heldLong, OVERDRAFT * this.size - lent) ? offer : 0;
  }
}
