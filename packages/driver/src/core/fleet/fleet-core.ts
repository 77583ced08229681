import { assert, defined } from '#api/assert.js';
import type { EvaluatorId, RunNumber } from '#protocol/ids.js';
import type { ProcessId } from '#protocol/launch.js';
import type { Affinity, EvaluatorMessage } from '#protocol/messages.js';
import { AwakeClock } from '../awake-clock.js';
import { match } from './matching.js';
import { heldBytes, roleOf } from './process.js';
import type { Loan, Phase, Process } from './process.js';
import { Shares } from './shares.js';
import { RECALL, isHeldUp, lackOf, toRecall } from './shortage.js';
import type { Holder } from './shortage.js';
import type { FleetCommand, FleetConfig, FleetEvent, Need } from './types.js';

const RETURN_GRACE_MS = 5000;
/** How long processes that only overlapping runs needed wait for more of those. */
const SURPLUS_IDLE_MS = 30_000;
/** A run has an update evaluator and a spare beside its share. */
const BESIDE_SHARE = 2;

interface Borrower extends Holder {
  affinity?: Affinity;
  processes: Map<EvaluatorId, Process>;
  over: boolean;
  /** Whether it has been told of its present wait for processes. */
  warned?: boolean;
}

/**
 * Every decision of a fleet: which run starts when, and which process serves it. Like a run's core, it does no I/O and
 * reads no clock. A process that is lent is its run's to judge; the others are judged here.
 */
export class FleetCore {
  private readonly clock: AwakeClock;
  private readonly shares: Shares;
  private readonly processes = new Map<ProcessId, Process>();
  private readonly borrowers = new Map<RunNumber, Borrower>();
  private readonly commands: FleetCommand[] = [];
  private nextId = 0;
  private emptying = false;

  constructor(private readonly config: FleetConfig) {
    this.clock = new AwakeClock(config.tickMs);
    this.shares = new Shares(config.size);
  }

  handle(event: FleetEvent, clockMs: number): FleetCommand[] {
    this.clock.read(clockMs);
    this.apply(event);
    for (const [run, evaluators] of this.shares.grant(this.clock.now)) this.issue({ type: 'admit', run, evaluators });
    if (this.emptying && ![...this.processes.values()].some(({ phase }) => phase === 'returning')) {
      this.emptying = false;
      this.issue({ type: 'emptied' });
    }
    return this.commands.splice(0);
  }

  /** Where a run's message to its evaluator goes, if anywhere. */
  processOf(run: RunNumber, evaluator: EvaluatorId): ProcessId | undefined {
    const process = this.borrowers.get(run)?.processes.get(evaluator);
    return process?.phase === 'lent' ? process.id : undefined;
  }

  /** Whose a process's output and file requests are, if anyone's. */
  borrowerOf(id: ProcessId): { run: RunNumber; evaluator: EvaluatorId } | undefined {
    const { loan, phase } = this.processes.get(id) ?? {};
    return loan && phase !== 'called' ? { run: loan.run, evaluator: loan.need.evaluator } : undefined;
  }

  hasConnected(id: ProcessId): boolean {
    return this.processes.get(id)?.phase !== 'starting';
  }

  private apply(event: FleetEvent): void {
    switch (event.type) {
      case 'tick':
        return this.checkProcesses();
      case 'warm-up':
        for (let slot = 0; slot <= this.config.size; slot++) this.launch(slot);
        return;
      case 'ask': {
        const { affinity, minEvaluators = 1 } = event.demand;
        this.borrowers.set(event.run, { affinity, fewest: 1 + minEvaluators, processes: new Map(), over: false });
        return this.shares.ask(event.run, event.demand, this.clock.now);
      }
      case 'borrow':
        return this.lend(event.run, event.needs);
      case 'evict': {
        const process = this.borrower(event.run).processes.get(event.evaluator);
        return process && this.kill(process, true);
      }
      case 'give-back':
        return this.takeBack(event.run, event.stuck);
      case 'empty':
        assert(this.borrowers.size === 0, 'a fleet is emptied after its last run');
        this.emptying = true;
        for (const process of this.free) if (process.holdings.length > 0) this.release(process, false);
        return;
      default:
        return this.onNews(event);
    }
  }

  private onNews(event: Extract<FleetEvent, { type: 'message' | 'drained' | 'delay' | 'exit' }>): void {
    const process = this.processes.get(event.type === 'message' ? event.from : event.process);
    if (!process) return;
    if (event.type === 'message') this.onMessage(process, event.message);
    else if (event.type === 'drained') this.onAnswer(process, { drained: true });
    else if (event.type === 'delay') this.onDelay(process);
    else this.onExit(process, event);
  }

  private lend(run: RunNumber, needs: Need[]): void {
    const borrower = this.borrower(run);
    assert(!borrower.over, 'a run that is over borrows nothing');
    this.standInForDelayed();
    const pairs = match(needs, this.free, borrower.affinity);
    for (const need of needs) this.assign(pairs.get(need) ?? this.launch(need.slot), { run, need });
  }

  private assign(process: Process, { run, need }: Loan): void {
    const { processes } = this.borrower(run);
    assert(!processes.has(need.evaluator), 'an evaluator has one process');
    process.loan = { run, need };
    process.role = roleOf(need.slot);
    processes.set(need.evaluator, process);
    if (process.delayed) this.onDelay(process);
    if (process.phase !== 'idle') return;
    this.enter(process, 'called');
    this.issue({ type: 'send', to: process.id, message: { type: 'call' } });
  }

  private onDelay(process: Process): void {
    const { phase, loan } = process;
    process.delayed = phase === 'starting';
    if (process.delayed && loan) this.issue({ type: 'deliver-delay', run: loan.run, evaluator: loan.need.evaluator });
  }

  /**
   * The fleet's own idle processes may be what fills the quota, so a run would wait for a delayed one forever. The oldest
   * run goes first: two runs with one process each could start neither.
   */
  private standInForDelayed(): void {
    const idle = this.free.filter(({ phase }) => phase === 'idle');
    const lent = [...this.borrowers.values()].flatMap(({ processes }) => [...processes.values()]);
    const heldUp = lent.filter((process) => isHeldUp(process, this.clock.now));
    for (const [i, process] of heldUp.slice(0, idle.length).entries()) {
      const loan = defined(process.loan, 'a lent process to have a run');
      this.endLoan(process);
      this.assign(idle[i]!, loan);
    }
  }

  /** What is recalled comes back idle, and then stands in for a launch of the first run's. */
  private relieveShortage(): void {
    const { now } = this.clock;
    for (const [run, borrower] of this.borrowers) {
      const lack = lackOf(borrower, now);
      if (lack > 0 && !borrower.warned) {
        const message = `the run cannot go on until the scheduler starts ${lack} more of its evaluators`;
        this.issue({ type: 'warn', run, message: `${message}; the update task needs one to itself` });
      }
      borrower.warned = lack > 0;
    }
    if ([...this.processes.values()].some(({ phase }) => phase === 'returning')) return;
    for (const process of toRecall([...this.borrowers.values()], now)) {
      const { run, need } = defined(process.loan, 'a lent process to have a run');
      this.release(process, true);
      this.issue({ type: 'deliver-exit', run, evaluator: need.evaluator, ...RECALL });
    }
  }

  private takeBack(run: RunNumber, stuck: readonly EvaluatorId[]): void {
    const borrower = this.borrower(run);
    for (const [evaluator, process] of borrower.processes) {
      if (stuck.includes(evaluator)) this.kill(process, false);
      else if (process.phase === 'lent') this.release(process, true);
      else if (process.phase !== 'returning') this.endLoan(process);
    }
    borrower.over = true;
    this.settleIfDue(run);
  }

  private release(process: Process, hold: boolean): void {
    this.enter(process, 'returning');
    process.answers = {};
    this.issue({ type: 'send', to: process.id, message: { type: 'release', hold } });
  }

  private onMessage(process: Process, message: EvaluatorMessage): void {
    process.heardAt = this.clock.now;
    if (message.type === 'released') {
      process.holdings = message.holdings;
      return this.onAnswer(process, { released: message });
    }
    if (message.type === 'hello' && (process.phase === 'starting' || process.phase === 'called')) {
      this.enter(process, process.loan ? 'lent' : 'idle');
    }
    if (process.phase !== 'lent') return;
    const { run, need } = defined(process.loan, 'a lent process to have a run');
    if (message.type === 'progress') this.shares.onRound(run, this.clock.now);
    this.issue({ type: 'deliver', run, from: need.evaluator, message });
  }

  private onAnswer(process: Process, answer: Process['answers']): void {
    if (process.phase !== 'returning') return;
    const { released, drained } = Object.assign(process.answers, answer);
    if (!released || !drained) return;
    if (!released.clean) return this.kill(process, false);
    this.enter(process, 'idle');
    this.endLoan(process);
  }

  private onExit(process: Process, { reason, loss }: FleetEvent & { type: 'exit' }): void {
    this.processes.delete(process.id);
    const { loan, phase } = process;
    if (!loan || phase === 'dying') return;
    this.endLoan(process);
    // The run has not met it, so its death is no failure of the run's.
    if (phase === 'called') this.lend(loan.run, [loan.need]);
    else if (phase !== 'returning') {
      this.issue({ type: 'deliver-exit', run: loan.run, evaluator: loan.need.evaluator, reason, loss });
    }
  }

  private checkProcesses(): void {
    const { heartbeatTimeoutMs, launchTimeoutMs, size } = this.config;
    const { now } = this.clock;
    for (const process of this.processes.values()) {
      const { phase, loan, enteredAt, heardAt } = process;
      if (phase === 'starting' && !loan && now - enteredAt > launchTimeoutMs) this.kill(process, true);
      else if (phase === 'idle' && now - heardAt > heartbeatTimeoutMs) this.kill(process, true);
      else if (phase === 'returning' && now - enteredAt > RETURN_GRACE_MS) this.kill(process, false);
      else if (phase === 'called' && now - enteredAt > heartbeatTimeoutMs) {
        this.kill(process, true);
        if (loan) this.lend(loan.run, [loan.need]);
      }
    }
    this.standInForDelayed();
    this.relieveShortage();
    const unused = this.free.filter(({ phase, enteredAt }) => phase === 'idle' && now - enteredAt > SURPLUS_IDLE_MS);
    unused.sort((a, b) => heldBytes(b) - heldBytes(a));
    for (const process of unused.slice(size + BESIDE_SHARE)) this.kill(process, false);
  }

  private get free(): Process[] {
    return [...this.processes.values()].filter(
      ({ loan, phase }) => !loan && phase !== 'dying' && phase !== 'returning',
    );
  }

  private launch(slot: number | undefined): Process {
    const { now } = this.clock;
    const id = this.nextId++;
    const process: Process = {
      id,
      role: roleOf(slot),
      phase: 'starting',
      enteredAt: now,
      heardAt: now,
      holdings: [],
      answers: {},
    };
    this.processes.set(id, process);
    this.issue({ type: 'launch', process: id, slot });
    return process;
  }

  private kill(process: Process, failed: boolean): void {
    const { loan, phase } = process;
    this.enter(process, 'dying');
    this.issue({ type: 'kill', process: process.id, failed });
    this.endLoan(process);
    if (phase !== 'called') process.loan = loan;
  }

  private endLoan(process: Process): void {
    const { loan } = process;
    if (!loan) return;
    process.loan = undefined;
    assert(this.borrower(loan.run).processes.delete(loan.need.evaluator), 'a loan ends once');
    this.settleIfDue(loan.run);
  }

  /** A share is free only now, so that the next run finds the processes idle, with their data. */
  private settleIfDue(run: RunNumber): void {
    const { over, processes } = this.borrower(run);
    if (!over || processes.size > 0) return;
    this.borrowers.delete(run);
    this.shares.leave(run);
    this.issue({ type: 'settle', run });
  }

  private borrower(run: RunNumber): Borrower {
    return defined(this.borrowers.get(run), 'a run to have asked, and not to be settled');
  }

  private enter(process: Process, phase: Phase): void {
    process.phase = phase;
    process.delayed = false;
    process.enteredAt = this.clock.now;
  }

  private issue(command: FleetCommand): void {
    this.commands.push(command);
  }
}
