import { Core } from '#driver/core/core.js';
import { noCounts } from '#engine/failure.js';

const TICK_MS = 10;
export const BYTES = new Uint8Array(0);

/**
 * Plays the evaluators and the shell to a real `Core`, by hand. Each move returns what the core did, as lines.
 * Evaluator 0 starts with the update task, and the others with two partitions each.
 */
export class Transcript {
  attempt = -1;
  clockMs = 0;
  /** The evaluators that do not beat. */
  silent = new Set();
  #alive = new Set();
  #launching = new Set();
  #placed = [];

  constructor({ evaluators = 2, ...settings } = {}) {
    this.core = new Core({
      setup: { type: 'setup' },
      parts: Array(2 * evaluators).fill(BYTES),
      evaluators,
      spares: 0,
      faults: [],
      maxRetries: 10,
      retryWindowMs: 3_600_000,
      recoverUpdate: true,
      heartbeatTimeoutMs: 1000,
      launchTimeoutMs: 60_000,
      checkpointIntervalMs: 1e9,
      tickMs: TICK_MS,
      logsCommand: 'imru logs r',
      platform: 'V8 1 on x64',
      past: { counts: noCounts(), loggedRound: -1, fingerprints: {} },
      ...settings,
    });
    this.hear({ type: 'tick' });
  }

  /** A run whose first attempt is under way. */
  static running(settings) {
    const run = new Transcript(settings);
    run.boot();
    run.ready();
    return run;
  }

  hear(event) {
    return this.core.handle(event, this.clockMs).flatMap((command) => this.#read(command) ?? []);
  }

  /** A message of the latest attempt. */
  says(from, type, fields) {
    return this.hear({ type: 'message', from, message: { type, attempt: this.attempt, ...fields } });
  }

  hello(id, platform = 'V8 1 on x64') {
    this.#launching.delete(id);
    return this.#sends(id, 'hello', { address: `e${id}`, host: `host-${id}`, pid: id, platform });
  }

  /** Every evaluator that is launching, or each of `ids`, comes online. */
  boot(ids = [...this.#launching]) {
    return ids.flatMap((id) => [...this.hello(id), ...this.#sends(id, 'online')]);
  }

  ready(stateful = false) {
    return this.#placed.flatMap((id) => this.says(id, 'ready', { stateful }));
  }

  finishesRound(round) {
    return this.says(this.#placed[0], 'progress', { records: [{ round, durationMs: 1 }] });
  }

  throws(id, task) {
    return this.says(id, 'failed', { task, failure: { thrown: { name: 'Error', message: 'oops' } } });
  }

  exits(id, exit = { reason: 'SIGKILL' }) {
    this.#forget(id);
    return this.hear({ type: 'exit', evaluator: id, exit });
  }

  /** Every evaluator of the attempt, or each of `ids`, answers the driver's stop. */
  stop(ids = this.#placed, heldRound) {
    const { attempt } = this;
    return ids.flatMap((id) => this.says(id, 'stopped', { attempt, heldRound }));
  }

  /** Time passes, with ticks and heartbeats. */
  wait(durationMs) {
    const lines = [];
    for (const end = this.clockMs + durationMs; this.clockMs < end;) {
      this.clockMs += TICK_MS;
      lines.push(...this.hear({ type: 'tick' }));
      for (const id of this.#alive) if (!this.silent.has(id)) lines.push(...this.#sends(id, 'beat'));
    }
    return lines;
  }

  #sends(from, type, fields) {
    return this.hear({ type: 'message', from, message: { type, ...fields } });
  }

  #forget(id) {
    this.#alive.delete(id);
    this.#launching.delete(id);
  }

  #read({ type, evaluator, to, message, event, checkpoint, ending }) {
    if (type === 'launch') for (const set of [this.#alive, this.#launching]) set.add(evaluator);
    if (type === 'kill') this.#forget(evaluator);
    if (type === 'emit') return this.#readEvent(event);
    if (type === 'send') return /^(setup|start)/.test(message.type) ? undefined : `${message.type} e${to}`;
    if (checkpoint) return `save checkpoint ${checkpoint.position.round}`;
    if (!ending) return evaluator === undefined ? type : `${type} e${evaluator}`;
    this.ending = ending;
    return `${type} ${ending.error?.code ?? ending.status}`;
  }

  #readEvent({ type, attempt, afterRound, placement, round, delayMs, message }) {
    if (type === 'recovery') return `retry in ${delayMs} ms`;
    if (type === 'round') return `round ${round}`;
    if (type !== 'attempt') return message;
    this.attempt = attempt;
    this.#placed = placement.map(({ evaluator }) => evaluator);
    const places = placement.map(({ evaluator, tasks }) => `e${evaluator}=${tasks.join()}`);
    return `attempt ${attempt} after round ${afterRound}: ${places.join(' ')}`;
  }
}
