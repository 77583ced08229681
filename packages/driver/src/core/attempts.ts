import { defined } from '#api/assert.js';
import { NanWatch } from '#engine/runaway.js';
import { toRoundEvent } from '#engine/update-task.js';
import type { RoundRecord } from '#engine/update-task.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { MoveReport } from '#protocol/move-messages.js';
import { Balancer } from './balance/balancer.js';
import { linkCause, timeoutCause } from './causes.js';
import type { Cause } from './causes.js';
import type { Finale } from './finale.js';
import { memberOf, placementOf } from './pool.js';
import type { Member } from './pool.js';
import { startMessages } from './starts.js';
import type { State } from './state.js';
import type { Eviction } from './types.js';

/**
 * gathering  waits for enough evaluators, and for the backoff
 * starting   an attempt has begun, and its tasks load and are built
 * running    rounds go by without the driver
 * moving     the rounds are paused, while partitions move
 * stopping   the attempt has failed, or makes way for a larger one; waits until each of its evaluators has stopped or is dead
 */
type Phase = 'gathering' | 'starting' | 'running' | 'moving' | 'stopping';

/** How long a task gets to stop after its round has timed out. */
const HUNG_GRACE_MS = 1000;

/** Begins one attempt after another, and stops each that fails, until the run has a verdict. */
export class Attempts {
  private phase: Phase = 'gathering';
  /** When the phase's wait began, and how long it may last. */
  private wait = { since: 0, limitMs: 0 };
  private begunAt = 0;
  /** The update evaluator's `backlog` messages that are not yet answered by `stored`. Its rounds may be waiting. */
  private readonly backlog: { from: EvaluatorId; attempt: number; bytes: number }[] = [];
  private unready = new Set<EvaluatorId>();
  /** The position that the update evaluator keeps between attempts. */
  private held?: { evaluator: EvaluatorId; round: number };
  /** Whether the attempt is being stopped only to take in more evaluators. */
  private growing = false;
  /** The evaluators of the latest attempt. */
  size = 0;
  /** The evaluators lost since the latest attempt began. */
  losses = 0;
  private readonly balancer: Balancer;
  private readonly nans = new NanWatch();

  constructor(
    private readonly state: State,
    private readonly finale: Finale,
    private readonly evict: (member: Member, why: Eviction) => void,
  ) {
    this.balancer = new Balancer(state, { hold: () => this.enter('moving', state.limits.loadMs), go: () => this.go() });
  }

  onLoaded(): void {
    if (this.phase === 'starting') this.enter('starting', this.state.limits.loadMs);
  }

  onReady(member: Member, stateful: boolean): void {
    this.state.stateful ||= stateful;
    this.unready.delete(member.id);
  }

  onProgress(records: RoundRecord[]): void {
    const { state } = this;
    for (const record of records) {
      // A round that is run again after a return to a checkpoint is in the log already.
      if (record.round <= state.loggedRound) continue;
      state.loggedRound = record.round;
      const event = toRoundEvent(record);
      state.out.emit(event);
      const message = this.nans.warningFor(event);
      if (message) state.out.emit({ type: 'warning', message });
    }
    if (this.phase !== 'running' || this.finale.decided) return;
    state.limits.noteRound(this.waitedMs);
    this.enter('running', state.limits.roundMs);
    if (records.length === 0) return;
    // Not before a round has ended, so that starting a spare never slows a start or a recovery.
    state.pool.keepSpares(state.config.spares, state.clock.now);
    if (!state.stateful) this.growIfPossible();
  }

  onBacklog(member: Member, bytes: number): void {
    this.backlog.push({ from: member.id, attempt: this.state.ledger.attempt, bytes });
    this.state.out.issue({ type: 'catch-up' });
  }

  onCaughtUp(): void {
    const { ledger, limits, out } = this.state;
    const { from, attempt, bytes } = defined(this.backlog.shift(), 'a backlog to await the shell');
    if (attempt !== ledger.attempt || !this.isUnderWay || this.finale.decided) return;
    out.send(from, { type: 'stored', attempt, bytes });
    if (this.phase === 'running') this.enter('running', limits.roundMs);
  }

  /** Begins a new attempt to take in late evaluators. Called after a round or a checkpoint, when little would be redone. */
  growIfPossible(): void {
    if (this.phase !== 'running' || this.finale.decided || this.state.pool.filled <= this.size) return;
    this.growing = true;
    this.stop();
  }

  onMoveReport(member: Member, report: MoveReport): void {
    if (this.isUnderWay && !this.finale.decided) this.balancer.onReport(member.id, report);
  }

  onStopped(member: Member, heldRound: number | undefined): void {
    if (this.phase !== 'stopping') return;
    if (member.slot === this.state.pool.update) {
      this.held = heldRound === undefined ? undefined : { evaluator: member.id, round: heldRound };
    }
    this.state.ledger.stopped(member.id);
  }

  onLinkLoss(from: Member, to: Member | undefined): void {
    if (!to || this.phase === 'gathering') return;
    this.recover();
    this.state.retries.addLostLink(linkCause(from, to), [from.id, to.id]);
  }

  /** Fails the attempt under way, or adds to the causes of its failure. */
  recover(cause?: Cause, graceMs?: number): void {
    const { ledger, retries, clock, loggedRound } = this.state;
    if ((this.isUnderWay || this.growing) && !this.finale.decided) {
      this.growing = false;
      retries.add(ledger.attempt, loggedRound, clock.now);
    }
    if (cause) retries.addCause(cause);
    // An excused cause may cost no retry, and a lost link may turn out to be one. `end` judges those, once all have stopped.
    if (cause && !cause.excused && retries.spent) this.finale.exhaust();
    if (this.isUnderWay && !this.finale.decided) this.stop(graceMs);
  }

  /** Moves on from a phase whose wait is over, and says whether it did. */
  advance(): boolean {
    const { config, ledger, pool } = this.state;
    const { waitedMs } = this;
    const overdue = waitedMs > this.wait.limitMs && !(this.phase === 'running' && this.backlog.length > 0);
    if (this.phase === 'gathering' && pool.suffices(config.minEvaluators) && waitedMs >= this.wait.limitMs)
      this.begin();
    else if (this.phase === 'starting' && this.unready.size === 0) this.go();
    else if (this.isUnderWay && overdue) this.timeOut();
    else if (this.phase === 'stopping' && ledger.allEnded) this.end();
    else if (this.phase === 'stopping' && overdue) this.evictHung();
    else return false;
    return true;
  }

  askForCheckpointIfDue(): void {
    const { checkpointer, clock, out, pool, ledger, stateful } = this.state;
    if (this.phase !== 'running' || !checkpointer.takeTurn(clock.now)) return;
    out.send(memberOf(pool.update).id, { type: 'checkpoint', attempt: ledger.attempt, snapshots: stateful });
  }

  private begin(): void {
    const { config, pool, ledger, checkpointer, out, stateful, loggedRound } = this.state;
    if (config.minEvaluators !== undefined || pool.hadDelay) pool.spreadOverOnline();
    pool.assertPlaced();
    const members = pool.working.map(memberOf);
    const placement = pool.working.map(placementOf);
    for (const member of members) member.served = true;
    ledger.beginAttempt(placement);
    checkpointer.reset();
    this.balancer.begin();
    this.size = members.length;
    this.losses = 0;
    this.unready = new Set(members.map(({ id }) => id));
    this.begunAt = this.state.clock.now;
    this.enter('starting', this.state.limits.loadMs);

    const { attempt, counts } = ledger;
    const { latest } = checkpointer;
    const held = !stateful && this.held?.evaluator === members[0]!.id ? this.held : undefined;
    const afterRound = (held ?? latest?.position)?.round ?? 0;
    out.emit({ type: 'attempt', attempt, afterRound, placement, counts });
    const from = held ? 'held' : (latest ?? 'initialize');
    const beginning = { attempt, highestRound: Math.max(0, loggedRound), from } as const;
    for (const [to, message] of startMessages(config, pool, beginning)) out.send(to, message);
  }

  private go(): void {
    const { dataGuard, out, pool, ledger, limits, clock } = this.state;
    dataGuard.save();
    if (this.phase === 'starting') limits.noteReady(clock.now - this.begunAt);
    this.enter('running', limits.roundMs);
    out.send(memberOf(pool.update).id, { type: 'go', attempt: ledger.attempt });
  }

  private stop(graceMs?: number): void {
    const { ledger, out, limits } = this.state;
    this.enter('stopping', graceMs ?? limits.stopMs(this.phase === 'running' ? 'round' : 'load', this.waitedMs));
    this.balancer.stop();
    for (const evaluator of ledger.busy) out.send(evaluator, { type: 'stop', attempt: ledger.attempt });
  }

  private timeOut(): void {
    const { config, limits, out } = this.state;
    const cause =
      this.phase === 'running'
        ? timeoutCause('a round', config.roundTimeoutMs!)
        : timeoutCause(this.phase === 'moving' ? 'a move' : 'loading', this.wait.limitMs);
    if (this.phase !== 'running') limits.noteLoadTimeOut();
    out.report(cause);
    this.recover(cause, HUNG_GRACE_MS);
  }

  private evictHung(): void {
    const { config, ledger, pool } = this.state;
    const why: Eviction =
      config.roundTimeoutMs === undefined
        ? { evicted: 'unstopped', reason: `still busy ${this.wait.limitMs} ms after it was told to stop` }
        : { evicted: 'hung', reason: 'past the round time-out' };
    for (const id of ledger.busy) this.evict(pool.member(id), why);
  }

  private end(): void {
    if (this.growing) {
      this.growing = false;
      return this.enter('gathering', 0);
    }
    const { retries, pool, ledger, out, loggedRound } = this.state;
    const links = retries.unexplainedLinks;
    const delayMs = retries.conclude(loggedRound);
    if (retries.spent) return this.finale.exhaust();
    this.enter('gathering', delayMs);
    if (links.length > 0) {
      for (const cause of links) out.report(cause);
      const cutOff = pool.members.get(retries.chooseCutOff(pool.update.member?.id) ?? -1);
      if (cutOff) this.evict(cutOff, { evicted: 'cut-off', reason: 'cut off from its peers again' });
    }
    out.emit({ type: 'recovery', attempt: ledger.attempt, delayMs, counts: ledger.counts });
  }

  private get isUnderWay(): boolean {
    return this.phase === 'starting' || this.phase === 'running' || this.phase === 'moving';
  }

  private get waitedMs(): number {
    return this.state.clock.now - this.wait.since;
  }

  private enter(phase: Phase, limitMs: number): void {
    this.phase = phase;
    this.wait = { since: this.state.clock.now, limitMs };
  }
}
