import type { ErrorReport } from '#api/report.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { State } from './state.js';
import type { Ending } from './types.js';

type Verdict = Pick<Ending, 'status' | 'result' | 'error'>;

const CLOSE_GRACE_MS = { succeeded: 5000, failed: 2000, cancelled: 1000 };

/** The end of a run: the outcome is written, then tasks and data are disposed of. The first verdict stands. */
export class Finale {
  phase: 'undecided' | 'decided' | 'saving' | 'closing' | 'finished' = 'undecided';
  /** A function, as the causes of a last attempt are still coming in while it closes. */
  private verdict!: () => Verdict;
  private awaited = new Set<EvaluatorId>();
  private deadline = Infinity;

  constructor(private readonly state: State) {}

  get decided(): boolean {
    return this.phase !== 'undecided';
  }

  succeed(result: Uint8Array): void {
    this.decide(() => ({ status: 'succeeded', result }));
  }

  fail(error: ErrorReport): void {
    this.decide(() => ({ status: error.code === 'CANCELLED' ? 'cancelled' : 'failed', error }));
  }

  /** With `forMemory`, retries are left, but they would run out of memory too. */
  exhaust(forMemory = false): void {
    this.decide(() => ({ status: 'failed', error: this.state.retries.report(forMemory) }));
  }

  onOutcomeSaved(): void {
    const { pool, out, clock, stateful } = this.state;
    const { status, error } = this.verdict();
    // The update task's last position serves as a checkpoint only if no mapper's snapshot has to go with it.
    const save = status !== 'succeeded' && error?.code !== 'STORE_FAILED' && !stateful;
    this.awaited = new Set([...pool.members.values()].filter((member) => member.served).map(({ id }) => id));
    this.phase = 'closing';
    this.deadline = clock.now + CLOSE_GRACE_MS[status];
    for (const id of this.awaited) out.send(id, { type: 'close', save });
  }

  /** An evaluator has closed, or is dead. Says whether it had been asked to close. */
  onGone(evaluator: EvaluatorId): boolean {
    return this.awaited.delete(evaluator);
  }

  advance(): void {
    const { out, clock } = this.state;
    if (this.phase === 'decided') {
      this.phase = 'saving';
      out.issue({ type: 'save-outcome', ending: this.ending });
    } else if (this.phase === 'closing' && (this.awaited.size === 0 || clock.now > this.deadline)) {
      this.phase = 'finished';
      out.issue({ type: 'finish', ending: this.ending, stuck: [...this.awaited] });
    }
  }

  private get ending(): Ending {
    return { ...this.verdict(), ...this.state.progress };
  }

  private decide(verdict: () => Verdict): void {
    if (this.decided) return;
    this.phase = 'decided';
    this.verdict = verdict;
  }
}
