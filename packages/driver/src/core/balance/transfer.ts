import type { EvaluatorId } from '#protocol/ids.js';
import type { MoveReport } from '#protocol/move-messages.js';
import type { Move } from '#store/events.js';
import { placementOf } from '../pool.js';
import { wiringOf } from '../starts.js';
import type { State } from '../state.js';

/**
 * giving    the givers send snapshots, if the mappers have any
 * taking    the takers load the partitions, and build and restore their mappers
 * settling  every evaluator learns its partitions and routes, old or new, before any frame follows them
 */
type Stage = 'giving' | 'taking' | 'settling';

/**
 * Makes one set of moves, while the rounds are paused. Givers keep everything until the last stage, and the driver's
 * books change at once as that begins, so a death at any stage leaves one whole placement to recover on.
 */
export class Transfer {
  outcome: 'under way' | 'made' | 'called off' = 'under way';
  private stage: Stage = 'giving';
  /** Partitions, and in the last stage evaluators. */
  private awaited = new Set<number>();
  private readonly snapshots = new Map<number, Uint8Array>();
  private readonly since: number;
  private readonly attempt: number;

  constructor(
    private readonly state: State,
    readonly moves: Move[],
    private readonly afterRound: number,
  ) {
    this.since = state.clock.now;
    this.attempt = state.ledger.attempt;
    if (state.stateful) this.give();
    else this.take();
  }

  get ended(): boolean {
    return this.stage === 'settling' && this.awaited.size === 0;
  }

  onReport(from: EvaluatorId, report: MoveReport): void {
    if (report.type === 'settled') {
      for (const message of report.problems) this.state.out.emit({ type: 'warning', message });
      this.awaited.delete(from);
    }
    if (this.stage === 'settling') return;
    if (report.type === 'balked') this.callOff(report.partition, from, report.reason);
    else if (report.type === 'given') {
      this.snapshots.set(report.partition, report.snapshot);
      if (this.isLast(report.partition)) this.take();
    } else if (report.type === 'taken') {
      if (!this.state.dataGuard.matches(report.partition, report.fingerprint)) {
        this.callOff(report.partition, from, 'it loaded other data than before; a recovery would fail on that');
      } else if (this.isLast(report.partition)) this.commit();
    }
  }

  private isLast(partition: number): boolean {
    return this.awaited.delete(partition) && this.awaited.size === 0;
  }

  private give(): void {
    for (const [giver, partitions] of this.begin('giving', 'from')) {
      this.state.out.send(giver, { type: 'give', attempt: this.attempt, partitions, round: this.afterRound });
    }
  }

  private take(): void {
    const { config, out } = this.state;
    for (const [taker, indexes] of this.begin('taking', 'to')) {
      const partitions = indexes.map((index) => ({
        index,
        part: config.parts[index]!,
        snapshot: this.snapshots.get(index),
      }));
      out.send(taker, { type: 'take', attempt: this.attempt, partitions, round: this.afterRound });
    }
  }

  /** Returns the moving partitions of each evaluator at that end of a move. */
  private begin(stage: Stage, end: 'from' | 'to'): Map<EvaluatorId, number[]> {
    this.stage = stage;
    this.awaited = new Set(this.moves.map(({ partition }) => partition));
    const groups = new Map<EvaluatorId, number[]>();
    for (const move of this.moves) {
      if (!groups.get(move[end])?.push(move.partition)) groups.set(move[end], [move.partition]);
    }
    return groups;
  }

  private commit(): void {
    const { moves, attempt, afterRound } = this;
    const { pool, ledger, out, clock } = this.state;
    this.outcome = 'made';
    pool.move(moves);
    for (const move of moves) ledger.moved(move);
    const changed = new Set(moves.flatMap(({ from, to }) => [from, to]));
    const placement = pool.working.map(placementOf).filter(({ evaluator }) => changed.has(evaluator));
    out.emit({ type: 'moved', attempt, afterRound, moves, placement, durationMs: clock.now - this.since });
    this.settle();
  }

  private callOff(partition: number, evaluator: EvaluatorId, reason: string): void {
    const { pool, out } = this.state;
    const { host } = pool.members.get(evaluator)!.hello!;
    this.outcome = 'called off';
    out.emit({ type: 'warning', message: `the move of partition ${partition} is called off (on ${host}, ${reason})` });
    this.settle();
  }

  private settle(): void {
    const { config, pool, out } = this.state;
    const wiring = wiringOf(config, pool);
    this.stage = 'settling';
    this.awaited = new Set();
    for (const { member, partitions } of pool.working) {
      this.awaited.add(member!.id);
      out.send(member!.id, { type: 'settle', attempt: this.attempt, partitions, ...wiring(member!.id) });
    }
  }
}
