import assert from 'node:assert/strict';
import { decodeValue } from '#engine/codec.js';
import { fingerprint } from '#engine/fingerprint.js';

const WARNINGS = {
  shrink: /launches in a row failed/,
  'move called off': /is called off/,
  'balancing given up': /no more are tried/,
  'failed disposal after a move': /^disposing of/,
  'notice of a gain': /--balance/,
};

const EXCUSES = {
  scheduler: /pre-empted|given to an earlier run/,
  slowness: /dispose\(\) took over|after it was told to stop/,
};

/** Holds a run to what imru promises, from what it can see outside the core. */
export class Auditor {
  #failedAttempts = 0;
  #throws = 0;
  /** The present driver's attempts, as seen from outside. */
  #seen;

  constructor(subject) {
    this.subject = subject;
    this.world = subject.world;
  }

  driverStarted({ config }) {
    this.#seen = {
      /** The failed attempts that count, and those lost to a scheduler that may. */
      failed: 0,
      doubtful: 0,
      served: new Set(),
      /** For each failure in the present attempt, its excuse, if it has one. Those after the verdict did not lead to it. */
      causes: [],
      beganWithLink: false,
      decided: false,
      attempt: undefined,
      roundOfFailure: undefined,
      grown: 0,
      unended: new Map(),
      left: new Set(),
      lostTasks: lostIn(config.past.counts),
      mayBegin: true,
    };
  }

  /** Follows each task to its end, apart from the core's own books. */
  heard({ type, from, evaluator, message }) {
    const { unended } = this.#seen;
    if (type === 'exit') this.#lose(evaluator);
    else if (message?.type === 'failed') unended.get(from)?.delete(message.task);
    else if (message?.type === 'stopped' || message?.type === 'closed') unended.delete(from);
    else if (message?.type === 'link-lost' && message.attempt === this.#seen.attempt)
      this.#seen.beganWithLink ||= this.#seen.causes.length === 0;
  }

  #loaded(process, partition) {
    if (process.loaded.has(partition)) this.world.abort(new Error(`${process.name} reloaded partition ${partition}`));
    process.loaded.add(partition);
  }

  told(process, message) {
    if (message.type === 'loaded') this.#loaded(process, message.partition);
    if (message.type !== 'failed') return;
    const { message: text, stack } = message.failure.thrown;
    this.#throws++;
    if (text.startsWith('injected fault')) this.world.fault('throw', `${process.name}: ${text}`);
    else if (!text.startsWith('a passing fault')) this.world.abort(new Error(`${process.name} failed with ${stack}`));
  }

  commanded(driver, command) {
    if (command.type === 'emit') this.#emitted(driver, command.event);
    if (command.type === 'save-outcome') this.#seen.decided = true;
    if (command.type === 'finish') this.#finished(driver, command.ending);
    if (command.type === 'save-checkpoint') {
      const { round } = command.checkpoint.position;
      assert(round <= Math.max(0, this.subject.disk.past.loggedRound), `checkpoint ${round} is ahead of the log`);
    }
    if (command.type === 'kill') this.#lose(command.evaluator);
  }

  /** The run has succeeded. */
  concluded({ result, rounds, counts }, expected) {
    assert.equal(fingerprint(decodeValue(result)), expected.resultHash, "the result differs from runInProcess's");
    assert.equal(rounds, expected.rounds);
    const logged = this.subject.disk.log.filter((event) => event.type === 'round');
    assert.deepEqual(logged.map(withoutDuration), expected.events.map(withoutDuration), 'the logged rounds differ');
    this.#checkCounts(counts);
  }

  #lose(evaluator) {
    this.#seen.lostTasks += this.#seen.unended.get(evaluator)?.size ?? 0;
    this.#seen.unended.delete(evaluator);
  }

  #emitted(driver, event) {
    const { world } = this;
    if (event.type === 'attempt') {
      this.#begun(driver, event);
      if (event.placement.some(({ tasks }) => tasks.length === 0)) world.count('attempt with an emptied evaluator');
      if (event.afterRound > 0) world.count(`${this.subject.scenario.job} job taken up midway`);
    }
    if (event.type === 'recovery') {
      this.#checkCounts(event.counts);
      this.#checkLost(event.counts);
      this.#attemptFailed();
    }
    if (event.type === 'moved') this.#moved(driver, event);
    if (event.type === 'warning') world.count(Object.keys(WARNINGS).find((kind) => WARNINGS[kind].test(event.message)));
    if (event.type === 'failure') this.#failure(event);
  }

  #failure({ kind, evaluator, message }) {
    const { causes, served, decided } = this.#seen;
    if (kind === 'timeout') this.world.count('time-out');
    if (decided || (kind === 'evaluator' && !served.has(evaluator))) return;
    causes.push(Object.keys(EXCUSES).find((excuse) => EXCUSES[excuse].test(message)));
  }

  #begun({ config, processes }, { attempt, placement }) {
    const { world } = this;
    const seen = this.#seen;
    assert(seen.failed <= config.maxRetries, `attempt ${attempt} is past the retry limit`);
    assert(seen.unended.size === 0, `attempt ${attempt} began before every task had ended`);
    if (!seen.mayBegin) {
      world.count(`${this.subject.scenario.job} job grown`);
      const mayGrow = config.minEvaluators !== undefined || world.scenario.scheduler;
      assert(mayGrow && ++seen.grown < processes.size, `attempt ${attempt} has no cause`);
    }
    seen.mayBegin = false;
    Object.assign(seen, { attempt, causes: [], beganWithLink: false });
    const { partitions } = this.subject.scenario;
    const all = placement.flatMap((place) => place.tasks);
    assert(new Set(all).size === all.length && all.length === partitions + 1, 'not every task is placed once');
    for (const { evaluator, tasks } of placement) {
      seen.unended.set(evaluator, new Set(tasks));
      seen.served.add(evaluator);
      const { name, loaded } = processes.get(evaluator);
      const before = loaded.size;
      for (const partition of loaded) if (!tasks.includes(partition)) loaded.delete(partition);
      if (loaded.size === before || tasks[0] === 'update') continue;
      const share = Math.floor(partitions / (placement.length - 1));
      assert(loaded.size === tasks.length && loaded.size >= share, `${name} gave up more than its surplus`);
    }
  }

  #moved({ config, processes, fleet }, { moves, placement }) {
    const { unended, left } = this.#seen;
    assert(config.balance, 'a partition moved unasked');
    for (const { partition, from, to } of moves) {
      assert(!left.has(`${partition} ${to}`), `partition ${partition} went back to e${to}`);
      left.add(`${partition} ${from}`);
      assert(unended.get(from).delete(partition), `e${from} gave partition ${partition}, which it did not have`);
      unended.get(to).add(partition);
      processes.get(from).loaded.delete(partition);
      processes.get(to).loaded.add(partition);
    }
    for (const { evaluator, tasks } of placement) {
      assert.deepEqual(new Set(tasks), unended.get(evaluator), `the moves do not lead to e${evaluator}'s tasks`);
      if (tasks.length === 0) this.world.count('evaluator emptied');
    }
    this.world.count(`${this.subject.scenario.job} job balanced`);
    if (!fleet.once) this.world.count('move on a fleet');
  }

  #checkLost({ lostTasks }) {
    assert(lostTasks === this.#seen.lostTasks, `${lostTasks} tasks are counted as lost, not ${this.#seen.lostTasks}`);
  }

  /** What the attempt that has just failed costs: an excused one is free once there has been a new round. */
  get #cost() {
    const { causes, beganWithLink, roundOfFailure } = this.#seen;
    if (causes.length === 0 || causes.includes(undefined)) return 'failed';
    // A pre-emption can break a link, but slowness cannot.
    if (beganWithLink && !causes.includes('scheduler')) return 'failed';
    return this.subject.disk.past.loggedRound === roundOfFailure ? 'doubtful' : 'free';
  }

  #attemptFailed() {
    const seen = this.#seen;
    const cost = this.#cost;
    if (cost === 'free') this.world.count('free pre-emption');
    else seen[cost]++;
    seen.roundOfFailure = this.subject.disk.past.loggedRound;
    seen.mayBegin = true;
    assert(++this.#failedAttempts <= this.world.faults, 'more attempts failed than faults struck');
  }

  #finished(driver, { error, counts }) {
    this.#checkCounts(counts);
    this.#checkLost(counts);
    if (!error) return;
    const { maxRetries, recoverUpdate, maxFailedFraction } = driver.config;
    const suspects = [...driver.fleet.processes.values()].filter(
      (process) => process.suspect || process.evicted,
    ).length;
    const isDue = {
      RETRIES_EXHAUSTED: this.#cost !== 'free' && this.#seen.failed + this.#seen.doubtful >= maxRetries,
      CANCELLED: driver.cancelled,
      UPDATE_LOST: !recoverUpdate && suspects > 0,
      TOO_MANY_FAILURES: maxFailedFraction !== undefined && suspects > 0,
      LAUNCH_FAILED: suspects >= 3,
    };
    assert(isDue[error.code], `the run ended with ${error.code}: ${error.message}`);
    this.world.count(error.code);
    if (error.code !== 'RETRIES_EXHAUSTED') return;
    this.#attemptFailed();
    assert.match(error.message, new RegExp(` of ${maxRetries + 1} attempt`));
  }

  /** For moments when no task is running. */
  #checkCounts(counts) {
    const { attempts, startedTasks, completedTasks, failedTasks, lostTasks } = counts;
    const told = JSON.stringify(counts);
    assert(startedTasks === attempts * (this.subject.scenario.partitions + 1), `not P + 1 tasks an attempt: ${told}`);
    assert(startedTasks === completedTasks + failedTasks + lostTasks, `the counts do not add up: ${told}`);
    assert(Math.min(...Object.values(counts)) >= 0, `a count is negative: ${told}`);
    assert(failedTasks <= this.#throws, `only ${this.#throws} tasks threw: ${told}`);
  }
}

/** Tasks that a driver left unended were lost with it. */
function lostIn({ startedTasks, completedTasks, failedTasks }) {
  return startedTasks - completedTasks - failedTasks;
}

function withoutDuration({ durationMs, ...event }) {
  return event;
}
