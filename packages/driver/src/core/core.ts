import type { ErrorReport, TaskId } from '#api/report.js';
import { reportFailure, taskName } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import { toRoundEvent } from '#engine/update-task.js';
import type { RoundRecord } from '#engine/update-task.js';
import { PROGRESS_INTERVAL_MS } from '#protocol/messages.js';
import type { DriverMessage, EvaluatorId, EvaluatorMessage, Hello } from '#protocol/messages.js';
import type { UntimedEvent } from '#store/events.js';
import { describeCause, evaluatorCause, linkCause, taskCause, timeoutCause } from './causes.js';
import type { Cause, Eviction } from './causes.js';
import { Checkpointer } from './checkpointer.js';
import { DataGuard } from './data-guard.js';
import { Ledger } from './ledger.js';
import { MAX_FAILED_LAUNCHES, Pool, tasksOf } from './pool.js';
import type { Member } from './pool.js';
import { Retries } from './retries.js';
import { startMessages } from './starts.js';
import type { Command, CoreConfig, CoreEvent, Ending, Exit } from './types.js';
import { launchFailed, otherPlatform, tooManyFailures, updateLost } from './verdicts.js';

/**
 * gathering  waits for every slot's evaluator, and for the backoff
 * starting   an attempt is open, and its tasks load and are built
 * running    rounds go by without the driver
 * stopping   the attempt has failed; waits until each of its evaluators has stopped or is dead
 * saving     the outcome is decided, and is being written
 * closing    tasks and data are disposed of
 */
type Phase = 'gathering' | 'starting' | 'running' | 'stopping' | 'saving' | 'closing' | 'finished';

/** Loading a partition may take this many round time-outs. */
const LOAD_TIMEOUT_FACTOR = 10;
/** How long a task gets to stop after its round has timed out. */
const HUNG_GRACE_MS = 1000;
const CLOSE_GRACE_MS = { succeeded: 5000, failed: 2000, cancelled: 1000 };

/** Every decision of the driver: events and the time go in, commands come out. It does no I/O and reads no clock. */
export class Core {
  private commands: Command[] = [];
  private readonly issue = (command: Command): void => void this.commands.push(command);
  private readonly pool: Pool;
  private readonly ledger: Ledger;
  private readonly retries: Retries;
  private readonly checkpointer: Checkpointer;
  private readonly dataGuard: DataGuard;

  private phase: Phase = 'gathering';
  /** When the phase's wait ends. */
  private deadline = 0;
  /** Who has yet to answer, while starting or closing. */
  private awaited = new Set<EvaluatorId>();
  /** The time that this process has been awake. Gaps, such as a laptop's sleep, count against nobody. */
  private now = 0;
  private lastReading?: number;
  private loggedRound: number;
  private stateful: boolean;
  /** The position that the update evaluator keeps between attempts. */
  private held?: { evaluator: EvaluatorId; round: number };
  private failedInAttempt = 0;
  private verdict?: Pick<Ending, 'status' | 'result' | 'error'> | 'exhausted';

  constructor(private readonly config: CoreConfig) {
    const { past } = config;
    this.pool = new Pool(config.parts.length, config.evaluators, this.issue);
    this.ledger = new Ledger(past.counts);
    this.retries = new Retries(config.maxRetries, config.retryWindowMs);
    this.checkpointer = new Checkpointer(config.checkpointIntervalMs, past.checkpoint, this.issue);
    this.dataGuard = new DataGuard(past.fingerprints, this.issue);
    this.loggedRound = past.loggedRound;
    this.stateful = (past.checkpoint?.snapshots.length ?? 0) > 0;
    for (const slot of this.pool.slots) this.pool.fill(slot, 0);
  }

  /** `clockMs` is any clock that never runs backwards. The first call also returns the first launches. */
  handle(event: CoreEvent, clockMs: number): Command[] {
    this.now += Math.min(clockMs - (this.lastReading ?? clockMs), 2 * this.config.tickMs);
    this.lastReading = clockMs;
    if (this.phase !== 'finished') {
      this.apply(event);
      this.advance();
    }
    const { commands } = this;
    this.commands = [];
    return commands;
  }

  /** How far the run has come, were it to end now. */
  get progress(): Pick<Ending, 'rounds' | 'counts'> {
    return { rounds: Math.max(0, this.loggedRound), counts: this.ledger.expected };
  }

  private apply(event: CoreEvent): void {
    if (event.type === 'tick') return this.checkLiveness();
    if (event.type === 'abort') return this.fail(event.error);
    if (event.type === 'checkpoint-saved') return this.checkpointer.saved(this.lastReading!);
    if (event.type === 'outcome-saved') return this.close();
    // Death is final: whatever else an evaluator says afterwards is dropped here.
    const member = this.pool.members.get(event.type === 'message' ? event.from : event.evaluator);
    if (!member) return;
    if (event.type === 'message') this.onMessage(member, event.message);
    else if (event.type === 'running') member.running = event.task;
    else this.onLoss(member, event.exit);
  }

  private onMessage(member: Member, message: EvaluatorMessage): void {
    if (message.type === 'hello') return this.onHello(member, message);
    if (!member.hello) return;
    member.heardAt = this.now;
    if ('attempt' in message && message.attempt !== this.ledger.attempt) return;
    switch (message.type) {
      case 'beat':
        return;
      case 'online':
        this.pool.cameOnline(member);
        return this.emit({ type: 'evaluator', evaluator: member.id, host: member.hello.host, pid: member.hello.pid });
      case 'broken':
        return this.fail({
          ...reportFailure(`the job's module on ${member.hello.host}`, message.failure),
          code: 'BAD_JOB',
        });
      case 'loaded':
        return this.onLoaded(member, message.partition, message.fingerprint);
      case 'ready':
        this.stateful ||= message.stateful;
        if (this.phase === 'starting') this.awaited.delete(member.id);
        return;
      case 'progress':
        return this.onProgress(message.records);
      case 'done':
        return this.end({ status: 'succeeded', result: message.result });
      case 'position':
        this.checkpointer.addPosition(message.position, message.costMs);
        return this.saveCheckpointIfWhole();
      case 'snapshots':
        this.checkpointer.addSnapshots(message.snapshots, message.costMs);
        return this.saveCheckpointIfWhole();
      case 'failed':
        return this.onTaskFailure(member, message.task, message.failure);
      case 'link-lost':
        return this.onLinkLoss(member, this.pool.members.get(message.peer));
      case 'stopped':
        if (member.slot === this.pool.update) {
          this.held = message.heldRound === undefined ? undefined : { evaluator: member.id, round: message.heldRound };
        }
        return this.ledger.stopped(member.id);
      case 'closed':
        this.awaited.delete(member.id);
        this.pool.remove(member);
        return this.ledger.stopped(member.id);
    }
  }

  private onHello(member: Member, hello: Hello): void {
    const { platform, setup } = this.config;
    member.hello = hello;
    member.heardAt = this.now;
    if (platform !== undefined && hello.platform !== platform) this.fail(otherPlatform(hello, platform));
    else this.send(member.id, setup);
  }

  private onLoaded(member: Member, partition: number, fingerprint: string | undefined): void {
    member.loaded.add(partition);
    if (this.phase === 'starting') this.deadline = this.now + this.loadTimeoutMs;
    const changed = fingerprint && this.dataGuard.check(partition, fingerprint, member.hello!.host);
    if (changed) this.fail(changed);
  }

  private onProgress(records: RoundRecord[]): void {
    for (const record of records) {
      // A round that is run again after a return to a checkpoint is in the log already.
      if (record.round <= this.loggedRound) continue;
      this.loggedRound = record.round;
      this.emit(toRoundEvent(record));
    }
    if (this.phase !== 'running') return;
    this.deadline = this.roundDeadline;
    // Not before now, so that starting a spare never slows a start or a recovery.
    this.pool.keepSpares(this.config.spares, this.now);
  }

  private saveCheckpointIfWhole(): void {
    this.checkpointer.saveIfWhole(this.stateful ? this.config.parts.length : 0, this.lastReading!);
  }

  private onTaskFailure(member: Member, task: TaskId, failure: Failure): void {
    this.ledger.taskFailed(member.id, task);
    const cause = taskCause(member, task, failure);
    this.report(cause);
    if (failure.fatal) this.fail(reportFailure(taskName(task), failure));
    else this.recover(cause);
  }

  private onLinkLoss(from: Member, to: Member | undefined): void {
    if (!to || this.phase === 'gathering' || (this.verdict && this.verdict !== 'exhausted')) return;
    this.recover();
    this.retries.joinLink(linkCause(from, to), [from.id, to.id]);
  }

  private onLoss(member: Member, exit: Exit | Eviction): void {
    const { slot } = member;
    const inAttempt = this.ledger.has(member.id);
    const cause = evaluatorCause(member, exit);
    this.ledger.evaluatorFailed(member.id);
    this.pool.remove(member);
    this.awaited.delete(member.id);
    this.report(cause);
    if (!slot) return;

    if (member.served) {
      const { recoverUpdate, maxFailedFraction = 1 } = this.config;
      const evaluators = this.pool.slots.length;
      if (slot === this.pool.update && !recoverUpdate) this.fail(updateLost(cause));
      if (++this.failedInAttempt > maxFailedFraction * evaluators) {
        this.fail(tooManyFailures(this.failedInAttempt, evaluators, cause));
      }
      if (inAttempt) this.recover(cause);
      else this.retries.join(cause);
    }
    if (this.verdict) return;
    if (slot.failedLaunches < MAX_FAILED_LAUNCHES) return this.pool.fill(slot, this.now);
    if (!this.pool.shrink(slot)) return this.fail(launchFailed(cause));
    const left = this.pool.slots.length - 1;
    this.emit({
      type: 'warning',
      message: `${MAX_FAILED_LAUNCHES} launches in a row failed; going on with ${left} mapper evaluators`,
    });
  }

  private evict(member: Member, evicted: Eviction['evicted'], reason: string): void {
    this.issue({ type: 'kill', evaluator: member.id });
    this.onLoss(member, { evicted, reason });
  }

  private checkLiveness(): void {
    const { heartbeatTimeoutMs, launchTimeoutMs } = this.config;
    for (const member of this.pool.members.values()) {
      const limitMs = member.hello ? heartbeatTimeoutMs : launchTimeoutMs;
      if (this.now - member.heardAt <= limitMs) continue;
      this.evict(member, 'silent', `no ${member.hello ? 'heartbeat for' : 'word within'} ${limitMs} ms`);
    }
  }

  /** Fails the open attempt, or adds to the causes of its failure. */
  private recover(cause?: Cause, graceMs?: number): void {
    if (this.phase === 'starting' || this.phase === 'running') {
      const { attempt } = this.ledger;
      const limitMs = graceMs ?? (this.phase === 'starting' ? this.loadTimeoutMs : this.roundDeadline - this.now);
      if (this.retries.open(attempt, this.loggedRound, this.now)) {
        this.enter('stopping', limitMs);
        for (const evaluator of this.ledger.busy) this.send(evaluator, { type: 'stop', attempt });
      } else this.verdict = 'exhausted';
    }
    if (cause) this.retries.join(cause);
  }

  /** Moves on from every phase whose wait is over. */
  private advance(): void {
    if (this.phase === 'starting' && this.awaited.size === 0 && !this.verdict) this.go();
    if ((this.phase === 'starting' || this.phase === 'running') && this.now > this.deadline) this.timeOut();
    if (this.phase === 'stopping' && this.now > this.deadline) {
      for (const id of this.ledger.busy) this.evict(this.pool.members.get(id)!, 'hung', 'past the round time-out');
    }
    if (this.phase === 'stopping' && this.ledger.allEnded && !this.verdict) this.closeAttempt();
    if (this.verdict) return this.advanceEnding();
    if (this.phase === 'gathering' && this.pool.complete && this.now >= this.deadline) this.openAttempt();
    if (this.phase === 'running' && this.checkpointer.takeTurn(this.lastReading!)) {
      this.send(this.pool.update.member!.id, {
        type: 'checkpoint',
        attempt: this.ledger.attempt,
        snapshots: this.stateful,
      });
    }
  }

  private openAttempt(): void {
    const members = this.pool.slots.map((slot) => slot.member!);
    const placement = members.map(({ id, hello, slot }) => ({
      evaluator: id,
      host: hello!.host,
      pid: hello!.pid,
      tasks: tasksOf(slot!),
    }));
    for (const member of members) member.served = true;
    this.ledger.openAttempt(placement);
    this.checkpointer.reset();
    this.failedInAttempt = 0;
    this.awaited = new Set(members.map(({ id }) => id));
    this.enter('starting', this.loadTimeoutMs);

    const { attempt, counts } = this.ledger;
    const { latest } = this.checkpointer;
    const held = !this.stateful && this.held?.evaluator === members[0]!.id ? this.held : undefined;
    const afterRound = (held ?? latest?.position)?.round ?? 0;
    this.emit({ type: 'attempt', attempt, afterRound, placement, counts });
    const from = held ? 'held' : (latest ?? 'initialize');
    const opening = { attempt, highestRound: Math.max(0, this.loggedRound), from } as const;
    for (const [to, message] of startMessages(this.config, this.pool, opening)) this.send(to, message);
  }

  private go(): void {
    this.dataGuard.save();
    this.enter('running', this.roundDeadline - this.now);
    this.send(this.pool.update.member!.id, { type: 'go', attempt: this.ledger.attempt });
  }

  private timeOut(): void {
    if (this.verdict) return;
    const loading = this.phase === 'starting';
    const cause = timeoutCause(
      loading ? 'loading' : 'a round',
      loading ? this.loadTimeoutMs : this.config.roundTimeoutMs!,
    );
    this.report(cause);
    this.recover(cause, HUNG_GRACE_MS);
  }

  private closeAttempt(): void {
    const links = this.retries.unexplainedLinks;
    this.enter('gathering', 0);
    if (links.length > 0) {
      for (const cause of links) this.report(cause);
      const cutOff = this.pool.members.get(this.retries.takeCutOff(this.pool.update.member?.id) ?? -1);
      if (cutOff) this.evict(cutOff, 'cut-off', 'cut off from its peers again');
    }
    const delayMs = this.retries.close(this.loggedRound);
    this.deadline += delayMs;
    this.emit({ type: 'recovery', attempt: this.ledger.attempt, delayMs, counts: this.ledger.counts });
  }

  private fail(error: ErrorReport): void {
    this.end({ status: error.code === 'CANCELLED' ? 'cancelled' : 'failed', error });
  }

  /** The first verdict stands. Later failures are counted, and never retried. */
  private end(verdict: Pick<Ending, 'status' | 'result' | 'error'>): void {
    this.verdict ??= verdict;
  }

  private get ending(): Ending {
    // The causes of the last attempt are still coming in while it closes.
    const verdict =
      this.verdict === 'exhausted' ? { status: 'failed' as const, error: this.retries.report() } : this.verdict!;
    return { ...verdict, ...this.progress };
  }

  private advanceEnding(): void {
    if (this.phase !== 'saving' && this.phase !== 'closing') {
      this.enter('saving', Infinity);
      this.issue({ type: 'save-outcome', ending: this.ending });
    } else if (this.phase === 'closing' && (this.awaited.size === 0 || this.now > this.deadline)) {
      this.phase = 'finished';
      this.issue({ type: 'finish', ending: this.ending });
    }
  }

  private close(): void {
    const { status, error } = this.ending;
    // A position alone is a checkpoint only when the mappers have nothing to add to it.
    const save = status !== 'succeeded' && error?.code !== 'STORE_FAILED' && !this.stateful;
    const members = [...this.pool.members.values()].filter((member) => member.served);
    this.awaited = new Set(members.map(({ id }) => id));
    this.enter('closing', CLOSE_GRACE_MS[status]);
    for (const { id } of members) this.send(id, { type: 'close', save });
  }

  private get roundDeadline(): number {
    // The driver hears of rounds in batches, so the one under way may have begun that much later than the last news.
    return this.now + (this.config.roundTimeoutMs ?? Infinity) + 2 * PROGRESS_INTERVAL_MS;
  }

  private get loadTimeoutMs(): number {
    return LOAD_TIMEOUT_FACTOR * (this.config.roundTimeoutMs ?? Infinity);
  }

  private enter(phase: Phase, limitMs: number): void {
    this.phase = phase;
    this.deadline = this.now + limitMs;
  }

  private report(cause: Cause): void {
    const { kind, task, evaluator, error } = cause;
    const { attempt, counts } = this.ledger;
    this.emit({
      type: 'failure',
      attempt: Math.max(0, attempt),
      kind,
      message: describeCause(cause),
      task,
      evaluator,
      error,
      counts,
    });
  }

  private emit(event: UntimedEvent): void {
    this.issue({ type: 'emit', event });
  }

  private send(to: EvaluatorId, message: DriverMessage): void {
    this.issue({ type: 'send', to, message });
  }
}
