import { Chaos } from './chaos.js';
import { Dice } from './dice.js';
import { FleetProcess } from './fleet-process.js';
import { drawScenario } from './scenario.js';
import { Subject } from './subject.js';
import { Timeline } from './timeline.js';
import { Trace } from './trace.js';

/** Far beyond any scenario's time-outs and back-offs put together. */
const HANG_MS = 300_000;

/** A scenario's runs, until all have succeeded: one alone, or several on a fleet. */
export class World {
  timeline = new Timeline();
  /** How often each thing happened. */
  counted = {};
  traffic = { frames: 0, messages: 0, messageBytes: 0 };
  /** The faults so far that may each cost an attempt. */
  faults = 0;
  /** Whether anything has gone wrong yet. */
  struck = false;
  sleptMs = 0;
  /** Whether an evaluator has had a turn, and so may have promises to settle. */
  stirred = false;
  /** Every segment of shared memory that has been made, by its name. */
  segments = [];
  #error;
  #ended = false;

  constructor(seed, { scenario, print, frames } = {}) {
    this.dice = new Dice(seed);
    this.scenario = scenario ?? drawScenario(seed, this.dice);
    this.tears = this.scenario.tears;
    const { runs } = this.scenario.fleet ?? { runs: [{}] };
    this.subjects = runs.map(
      (run, i) => new Subject(this, { ...this.scenario, ...run }, runs.length > 1 ? `driver ${'ABC'[i]}` : 'driver'),
    );
    this.spanLog = this.subjects[0].spanLog;
    this.trace = print && new Trace(this.timeline, print);
    this.traceFrame = frames ? this.trace.line : undefined;
    this.chaos = new Chaos(this);
  }

  get clockMs() {
    return this.timeline.now + this.sleptMs;
  }

  /** Rejects with the first broken promise of imru's. */
  async run() {
    this.trace?.line(JSON.stringify(this.scenario));
    for (const subject of this.subjects) await subject.prepare();
    this.#openFleet();
    this.#startNext();
    while (!this.#ended) {
      this.timeline.step();
      if (this.stirred) {
        this.stirred = false;
        // A tick that is queued from a promise's callback runs once no other such callback is left.
        await new Promise((resolve) => process.nextTick(resolve));
        this.chaos.onTurn();
      }
      if (this.#error) throw this.#error;
      if (this.timeline.now > HANG_MS) throw new Error(`the run hangs: no result after ${HANG_MS} simulated ms`);
    }
    for (const subject of this.subjects) await subject.audit();
    return this;
  }

  /** `share` is a number of evaluators, or 'all'. */
  startRun(subject, share, faults) {
    if (!this.scenario.fleet) this.fleet = new FleetProcess(this, share, true);
    this.fleet.start(subject, share === 'all' ? undefined : share, faults);
  }

  onSuccess() {
    if (this.subjects.some(({ due, succeeded }) => due && !succeeded)) return;
    const next = this.subjects.find(({ due }) => !due);
    if (next) this.#startNext(next.scenario.pauseMs);
    else if (this.fleet.once) this.end();
    else this.fleet.handle({ type: 'empty' });
  }

  /** The user's process is killed, and started again to take its runs on. */
  crash() {
    const unfinished = this.subjects.filter(({ started, succeeded }) => started && !succeeded);
    this.fleet.crashed = true;
    this.fleet.die();
    this.#openFleet();
    for (const subject of unfinished) {
      subject.disk.damage(this.dice);
      subject.driverEnded();
    }
    if (this.subjects.every(({ succeeded }) => succeeded)) this.end();
  }

  end() {
    this.#ended = true;
  }

  count(kind) {
    this.counted[kind] = (this.counted[kind] ?? 0) + 1;
  }

  note(kind, detail = '') {
    this.struck ||= kind !== 'heal';
    this.count(kind);
    this.trace?.line(`*** ${kind} ${detail}`);
  }

  fault(kind, detail) {
    this.faults++;
    if (this.scenario.evaluators >= 1000) this.count('fault among 1,000 evaluators');
    this.note(kind, detail);
  }

  /** For checks made under an evaluator's code, which would take an exception for its task's. */
  abort(error) {
    this.#error ??= error;
  }

  #openFleet() {
    const { fleet, evaluators } = this.scenario;
    if (!fleet) return;
    this.fleet = new FleetProcess(this, evaluators, false);
    if (fleet.warm) this.fleet.handle({ type: 'warm-up' });
  }

  /** Starts the next run, and those behind it that overlap with it. */
  #startNext(pauseMs = 0) {
    const waiting = this.subjects.filter(({ due }) => !due);
    for (const [i, subject] of waiting.entries()) {
      if (i > 0 && !subject.scenario.overlaps) return;
      subject.due = true;
      this.timeline.after(i === 0 ? pauseMs : pauseMs + subject.scenario.pauseMs, () => subject.start());
    }
  }
}
