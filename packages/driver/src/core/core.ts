import { defined } from '#api/assert.js';
import type { TaskId } from '#api/report.js';
import { DISPOSE_LIMIT_MS } from '#engine/disposal.js';
import { reportFailure, taskName } from '#engine/failure.js';
import type { Failure } from '#engine/failure.js';
import { adviceOnShortage } from '#engine/shortages.js';
import { roundLimitReached } from '#engine/runaway.js';
import type { EvaluatorMessage, Hello } from '#protocol/messages.js';
import { Attempts } from './attempts.js';
import { evaluatorCause, isSlow, taskCause } from './causes.js';
import type { Cause } from './causes.js';
import { Finale } from './finale.js';
import { MAX_FAILED_LAUNCHES, helloOf } from './pool.js';
import type { Member, Slot } from './pool.js';
import { State } from './state.js';
import type { Command, CoreConfig, CoreEvent, Ending, Eviction, Exit } from './types.js';
import { brokenJob, launchFailed, otherPlatform, tooManyFailures, updateLost } from './verdicts.js';

/** Every decision of a run's driver: events and the time go in, commands come out. It does no I/O and reads no clock. */
export class Core {
  private readonly state: State;
  private readonly finale: Finale;
  private readonly attempts: Attempts;

  constructor(config: CoreConfig) {
    this.state = new State(config);
    this.finale = new Finale(this.state);
    this.attempts = new Attempts(this.state, this.finale, (member, why) => this.evict(member, why));
    for (const slot of this.state.pool.slots) this.state.pool.fill(slot, 0);
  }

  /** `clockMs` is any clock that never runs backwards. The first call also returns the first launches. */
  handle(event: CoreEvent, clockMs: number): Command[] {
    const { state, finale, attempts } = this;
    if (finale.phase === 'finished') return [];
    state.clock.read(clockMs);
    this.apply(event);
    while (!finale.decided && attempts.advance());
    if (finale.decided) finale.advance();
    else attempts.askForCheckpointIfDue();
    return state.out.take();
  }

  /** How far the run has come, were it to end now. */
  get progress(): Pick<Ending, 'rounds' | 'counts'> {
    return this.state.progress;
  }

  private apply(event: CoreEvent): void {
    const { checkpointer, clock, pool } = this.state;
    if (event.type === 'tick') return this.checkLiveness();
    if (event.type === 'abort') return this.finale.fail(event.error);
    if (event.type === 'caught-up') return this.attempts.onCaughtUp();
    if (event.type === 'checkpoint-saved') return checkpointer.saved(clock.now);
    if (event.type === 'outcome-saved') return this.finale.onOutcomeSaved();
    // A lost evaluator is no longer in the pool, so any late event from it is dropped here.
    const member = pool.members.get(event.type === 'message' ? event.from : event.evaluator);
    if (!member) return;
    if (event.type === 'message') this.onMessage(member, event.message);
    else if (event.type === 'running') member.running = event.task;
    else if (event.type === 'disposing') member.disposingSince = event.underWay ? clock.now : undefined;
    else if (event.type === 'delay') pool.delay(member);
    else this.onLoss(member, event.exit);
  }

  private onMessage(member: Member, message: EvaluatorMessage): void {
    const { pool, ledger, out, clock, checkpointer, limits } = this.state;
    if (!member.hello) return message.type === 'hello' ? this.onHello(member, message) : undefined;
    member.heardAt = clock.now;
    if ('attempt' in message && (message.attempt !== ledger.attempt || !member.served)) return;
    const { host, pid } = member.hello;
    switch (message.type) {
      case 'hello':
      case 'beat':
      case 'spans':
      case 'released':
        return;
      case 'online':
        pool.cameOnline(member);
        limits.noteStart(clock.now - member.greetedAt!);
        return out.emit({ type: 'evaluator', evaluator: member.id, host, pid });
      case 'broken':
        return this.onBroken(member, host, message.failure);
      case 'loaded':
        // Data that a fleet held was ready at once, but a recovery would have to load it.
        limits.noteStart(message.loadMs ?? 0);
        return this.onLoaded(member, message.partition, message.fingerprint);
      case 'ready':
        return this.attempts.onReady(member, message.stateful);
      case 'progress':
        checkpointer.heardProgress(this.state.clock.now);
        return this.attempts.onProgress(message.records);
      case 'backlog':
        return this.attempts.onBacklog(member, message.bytes);
      case 'done':
        return this.finale.succeed(message.result);
      case 'at-limit':
        return this.finale.fail(
          roundLimitReached(defined(this.state.config.roundLimit, 'a round limit'), message.round),
        );
      case 'position':
        checkpointer.addPosition(message.position, message.costMs, this.state.clock.now);
        return this.saveCheckpointIfWhole();
      case 'snapshots':
        checkpointer.addSnapshots(message.snapshots, message.costMs);
        return this.saveCheckpointIfWhole();
      case 'lap':
      case 'paused':
      case 'given':
      case 'taken':
      case 'balked':
      case 'settled':
        return this.attempts.onMoveReport(member, message);
      case 'failed':
        return this.onTaskFailure(member, message.task, message.failure);
      case 'link-lost':
        return this.attempts.onLinkLoss(member, pool.members.get(message.peer));
      case 'stopped':
        return this.attempts.onStopped(member, message.heldRound);
      case 'closed':
        if (!this.finale.onGone(member.id)) return;
        pool.remove(member);
        return ledger.stopped(member.id);
    }
  }

  private onHello(member: Member, hello: Hello): void {
    const { config, clock, out } = this.state;
    const { platform, setup } = config;
    member.hello = hello;
    member.heardAt = member.greetedAt = clock.now;
    if (platform !== undefined && hello.platform !== platform) this.finale.fail(otherPlatform(hello, platform));
    else out.send(member.id, member.slot ? setup : { ...setup, spare: true });
  }

  /** Once the job has started on other evaluators, its module is known to be sound, and this is one failed launch. */
  private onBroken(member: Member, host: string, failure: Failure): void {
    if (this.attempts.size === 0) return this.finale.fail(brokenJob(host, failure));
    const { name, message } = failure.thrown;
    this.evict(member, { evicted: 'broken', reason: `importing the job threw ${name}: ${message}` });
  }

  private onLoaded(member: Member, partition: number, fingerprint: string | undefined): void {
    member.loaded.add(partition);
    this.attempts.onLoaded();
    const changed = fingerprint && this.state.dataGuard.check(partition, fingerprint, helloOf(member).host);
    if (changed) this.finale.fail(changed);
  }

  private saveCheckpointIfWhole(): void {
    const { checkpointer, stateful, config, clock } = this.state;
    if (checkpointer.saveIfWhole(stateful ? config.parts.length : 0, clock.now)) this.attempts.growIfPossible();
  }

  private onTaskFailure(member: Member, task: TaskId, failure: Failure): void {
    const cause = taskCause(member, task, failure);
    this.state.ledger.taskFailed(member.id, task);
    this.state.out.report(cause);
    const refusedInput = failure.fatal === 'BAD_INPUT' && task !== 'update' && !member.loaded.has(task);
    const changed = refusedInput ? this.state.dataGuard.explainRefusal(task, failure.thrown.message) : undefined;
    if (failure.fatal) this.finale.fail(changed ?? reportFailure(taskName(task), failure));
    else this.attempts.recover(cause);
  }

  private onLoss(member: Member, exit: Exit | Eviction): void {
    const { config, pool, ledger, out } = this.state;
    const { slot } = member;
    const cause = evaluatorCause(member, exit, config);
    ledger.evaluatorFailed(member.id);
    pool.remove(member);
    this.finale.onGone(member.id);
    out.report(cause);
    if (!slot) return;

    if (exit.recalled || (exit.reclaimed && slot.reclaimedAtRound !== this.state.loggedRound)) {
      slot.reclaimedAtRound = this.state.loggedRound;
      slot.failedLaunches = 0;
    }
    if (member.served) {
      this.attempts.recover(cause);
      // An evaluator that was killed for being slow to stop or dispose does not count towards the limits on losses.
      if (!isSlow(exit)) this.judgeLoss(slot, cause);
    }
    if (!this.finale.decided) this.replace(slot, cause);
  }

  /** Ends the run for a loss that it must not, or cannot, recover from. */
  private judgeLoss(slot: Slot, cause: Cause): void {
    const { config, pool, loggedRound } = this.state;
    const { recoverUpdate, maxFailedFraction = Infinity } = config;
    const evaluators = this.attempts.size;
    if (slot === pool.update && !recoverUpdate) this.finale.fail(updateLost(cause));
    if (++this.attempts.losses / evaluators > maxFailedFraction) {
      this.finale.fail(tooManyFailures(this.attempts.losses, evaluators, cause));
    }
    // A lack of memory is not final while evaluators are still to come, since they will take some of its partitions.
    if (!cause.outOfMemory || evaluators < pool.slots.length) return;
    // A new process cures a leak. If that too runs out of memory before a new round ends, so would any other.
    if (slot.outOfMemoryAtRound === loggedRound) this.finale.exhaust(true);
    slot.outOfMemoryAtRound = loggedRound;
  }

  private replace(slot: Slot, cause: Cause): void {
    const { pool, clock, out } = this.state;
    if (slot.failedLaunches < MAX_FAILED_LAUNCHES) return pool.fill(slot, clock.now);
    if (!pool.shrink(slot)) return this.finale.fail(launchFailed(cause));
    const left = pool.slots.length - 1;
    const message = `${MAX_FAILED_LAUNCHES} launches in a row failed; going on with ${left} mapper evaluators`;
    const shortage = adviceOnShortage(cause.why);
    out.emit({ type: 'warning', message: shortage ? `${message}; ${shortage}` : message });
  }

  private evict(member: Member, why: Eviction): void {
    this.state.out.issue({ type: 'kill', evaluator: member.id });
    this.onLoss(member, why);
  }

  private checkLiveness(): void {
    const { config, pool, clock, limits } = this.state;
    for (const member of pool.members.values()) {
      const limitMs = member.hello ? config.heartbeatTimeoutMs : config.launchTimeoutMs;
      if (clock.now - member.heardAt > limitMs) {
        const reason = `no ${member.hello ? 'heartbeat for' : 'word within'} ${limitMs} ms`;
        this.evict(member, { evicted: 'silent', reason });
      } else if (!member.online && clock.now - (member.greetedAt ?? Infinity) > limits.loadMs) {
        this.evict(member, { evicted: 'hung', reason: `the job's module did not load within ${limits.loadMs} ms` });
      } else if (!this.finale.decided && clock.now - (member.disposingSince ?? Infinity) > DISPOSE_LIMIT_MS) {
        this.evict(member, { evicted: 'undisposed', reason: `dispose() took over ${DISPOSE_LIMIT_MS} ms` });
      }
    }
  }
}
