import assert from 'node:assert/strict';
import { decodeValue } from '#engine/codec.js';
import { fingerprint } from '#engine/fingerprint.js';

/** A link's window is 16 MiB, of which a frame takes at least 16 KiB. One frame may overdraw it. */
const WINDOW = { frames: 1025, bytes: 17 * 1024 * 1024 };

/** Holds a simulation to what imru promises, from what it can see outside the core. */
export class Auditor {
  #failedAttempts = 0;
  #throws = 0;

  constructor(world) {
    this.world = world;
  }

  inFlight({ from, to }, frames, bytes) {
    if (frames === WINDOW.frames - 1) this.world.count('full window');
    if (frames <= WINDOW.frames && bytes <= WINDOW.bytes) return;
    this.world.abort(new Error(`${from.name} has ${frames} frames, ${bytes} bytes, on their way to ${to.name}`));
  }

  loaded(process, partition) {
    if (process.loaded.has(partition)) this.world.abort(new Error(`${process.name} reloaded partition ${partition}`));
    process.loaded.add(partition);
  }

  told(process, message) {
    if (message.type !== 'failed') return;
    const { message: text, stack } = message.failure.thrown;
    this.#throws++;
    if (text.startsWith('injected fault')) this.world.fault('throw', `${process.name}: ${text}`);
    else if (!text.startsWith('a passing fault')) this.world.abort(new Error(`${process.name} failed with ${stack}`));
  }

  commanded(driver, command) {
    if (command.type === 'emit') this.#emitted(driver, command.event);
    if (command.type === 'finish') this.#finished(driver, command.ending);
    if (command.type === 'save-checkpoint') {
      const { round } = command.checkpoint.position;
      assert(round <= Math.max(0, this.world.disk.past.loggedRound), `checkpoint ${round} is ahead of the log`);
    }
    if (command.type === 'kill') {
      const { name, suspect, lostLinks } = driver.processes.get(command.evaluator);
      assert(suspect || lostLinks >= 2, `${name} was evicted, though healthy`);
      this.world.count(suspect ? 'eviction' : 'eviction for lost links');
    }
  }

  /** The run has succeeded. */
  concluded({ result, rounds, counts }, expected) {
    assert.equal(fingerprint(decodeValue(result)), expected.resultHash, "the result differs from runInProcess's");
    assert.equal(rounds, expected.rounds);
    const logged = this.world.disk.log.filter((event) => event.type === 'round');
    assert.deepEqual(logged.map(withoutDuration), expected.events.map(withoutDuration), 'the logged rounds differ');
    this.#checkCounts(counts);
  }

  #emitted(driver, event) {
    const { world } = this;
    if (event.type === 'attempt') {
      const { maxRetries, past } = driver.config;
      assert(event.attempt - past.counts.attempts <= maxRetries, `attempt ${event.attempt} is past the retry limit`);
      const tasks = event.placement.flatMap((place) => place.tasks);
      assert(new Set(tasks).size === tasks.length && tasks.length === world.scenario.partitions + 1, 'bad placement');
      if (event.afterRound > 0) world.count(`${world.scenario.job} job taken up midway`);
    }
    if (event.type === 'recovery') {
      this.#checkCounts(event.counts);
      this.#attemptFailed();
    }
    if (event.type === 'warning') world.count('shrink');
    if (event.type === 'failure' && event.kind === 'timeout') world.count('time-out');
  }

  #attemptFailed() {
    assert(++this.#failedAttempts <= this.world.faults, 'more attempts failed than faults struck');
  }

  #finished(driver, { error, counts }) {
    this.#checkCounts(counts);
    if (!error) return;
    const { maxRetries, past, recoverUpdate, maxFailedFraction } = driver.config;
    const suspects = [...driver.processes.values()].filter((process) => process.suspect || process.evicted).length;
    const isDue = {
      RETRIES_EXHAUSTED: counts.attempts - past.counts.attempts === maxRetries + 1,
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
    assert(startedTasks === attempts * (this.world.scenario.partitions + 1), `not P + 1 tasks an attempt: ${told}`);
    assert(startedTasks === completedTasks + failedTasks + lostTasks, `the counts do not add up: ${told}`);
    assert(Math.min(...Object.values(counts)) >= 0, `a count is negative: ${told}`);
    assert(failedTasks <= this.#throws, `only ${this.#throws} tasks threw: ${told}`);
    const isIntact = this.world.drivers === 1 && !this.world.driver.crashed;
    if (isIntact && counts.failedEvaluators === 0) assert(lostTasks === 0, `no evaluator was lost: ${told}`);
  }
}

function withoutDuration({ durationMs, ...event }) {
  return event;
}
