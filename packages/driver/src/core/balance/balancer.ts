import type { EvaluatorId } from '#protocol/ids.js';
import type { LapTimes, MoveReport } from '#protocol/move-messages.js';
import { formatShare } from '#trace/words.js';
import type { State } from '../state.js';
import { Laps } from './laps.js';
import { Policy } from './policy.js';
import { Transfer } from './transfer.js';

/** After this many moves that came to nothing, balancing itself may be what is wrong. */
const MAX_SETBACKS = 3;

/** What balancing asks of the attempt in which it happens. */
export interface Rounds {
  /** No round is under way, and loading may take its time again. */
  hold(): void;
  go(): void;
}

/** Watches a run's map times, and moves partitions between two rounds when the policy says so, or else tells the user. */
export class Balancer {
  private policy?: Policy;
  private readonly laps: Laps;
  private transfer?: Transfer;
  private pausing = false;
  private setbacks = 0;
  private retired = false;

  constructor(
    private readonly state: State,
    private readonly rounds: Rounds,
  ) {
    this.laps = new Laps(state.config.parts.length);
  }

  /** An attempt has begun. */
  begin(): void {
    this.laps.clear();
    this.policy?.place(this.held);
  }

  /** The attempt is stopping. The next starts from the old placement, unless the new one had been settled on. */
  stop(): void {
    if (this.transfer?.outcome === 'under way') this.setBack();
    this.transfer = undefined;
    this.pausing = false;
  }

  /** For an attempt whose rounds have begun, and that is not stopping. */
  onReport(from: EvaluatorId, report: MoveReport): void {
    const { transfer } = this;
    if (report.type === 'lap') return this.onLap(report);
    if (report.type === 'paused') return this.onPaused(report.round);
    if (!transfer) return;
    this.rounds.hold();
    const before = transfer.outcome;
    transfer.onReport(from, report);
    if (before === 'under way' && transfer.outcome === 'made') this.policy!.moved(transfer.moves);
    if (before === 'under way' && transfer.outcome === 'called off') {
      this.policy!.refused(transfer.moves);
      this.setBack();
    }
    if (!transfer.ended) return;
    this.transfer = undefined;
    this.laps.clear();
    this.rounds.go();
  }

  private onLap(report: LapTimes): void {
    const { config, pool, ledger, out } = this.state;
    const allowed = config.balance ?? report.balance;
    if (this.retired || this.transfer || allowed === false) return;
    const lap = this.laps.add(report);
    if (!lap) return;
    const policy = (this.policy ??= this.makePolicy(report.concurrency));
    policy.add(lap);
    // The next round has begun by now, so the pause is asked for one lap ahead, and that lap then decides.
    const advice = this.pausing ? undefined : policy.advise({ ahead: allowed });
    if (!advice) return;
    if (allowed) {
      this.pausing = true;
      return out.send(pool.update.member!.id, { type: 'pause', attempt: ledger.attempt });
    }
    this.retire(
      `rounds would be about ${formatShare(advice.gain)} shorter if partitions could move between evaluators; ` +
        'if `imru check` finds no hidden state in the job, give it `balance: true`, or run it with --balance',
    );
  }

  private onPaused(round: number): void {
    this.pausing = false;
    const advice = this.policy?.advise();
    if (!advice) return this.rounds.go();
    this.rounds.hold();
    this.transfer = new Transfer(this.state, advice.moves, round);
  }

  private makePolicy(concurrency = 1): Policy {
    // An injected fault counts its task's calls on one evaluator, so that task must not move.
    const pinned = this.state.config.faults.flatMap(({ task }) => (task === 'update' ? [] : task));
    const policy = new Policy(concurrency, new Set(pinned));
    policy.place(this.held);
    return policy;
  }

  private get held(): Map<EvaluatorId, number[]> {
    const [, ...mappers] = this.state.pool.working;
    return new Map(mappers.map(({ member, partitions }) => [member!.id, partitions]));
  }

  private setBack(): void {
    if (++this.setbacks === MAX_SETBACKS) this.retire(`${MAX_SETBACKS} moves came to nothing, so no more are tried`);
  }

  private retire(message: string): void {
    this.retired = true;
    this.state.out.emit({ type: 'warning', message });
  }
}
