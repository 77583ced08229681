import { runInProcess } from '#engine/in-process.js';
import { makePlan } from '#engine/plan.js';
import { Auditor } from './auditor.js';
import { Chaos } from './chaos.js';
import { Dice } from './dice.js';
import { Disk } from './disk.js';
import { DriverProcess } from './driver-process.js';
import { JOBS } from './jobs.js';
import { drawScenario } from './scenario.js';
import { SpanLog } from './span-log.js';
import { Timeline } from './timeline.js';
import { Trace } from './trace.js';

/** Far beyond any scenario's time-outs and back-offs put together. */
const HANG_MS = 300_000;

/** One run, from its start to its success, through as many drivers as that takes. */
export class World {
  timeline = new Timeline();
  disk = new Disk();
  auditor = new Auditor(this);
  /** How often each thing happened. */
  tally = {};
  traffic = { frames: 0, messages: 0, messageBytes: 0 };
  /** The faults so far that may each cost an attempt. */
  faults = 0;
  sleptMs = 0;
  /** Whether an evaluator has had a turn, and so may have promises to settle. */
  stirred = false;
  #error;
  #succeeded = false;

  constructor(seed, { scenario, print, frames } = {}) {
    this.dice = new Dice(seed);
    this.scenario = scenario ?? drawScenario(seed, this.dice);
    this.job = JOBS[this.scenario.job];
    this.trace = print && new Trace(this.timeline, print);
    this.traceFrame = frames ? this.trace.line : undefined;
    this.spanLog = this.scenario.trace && new SpanLog(this.scenario.trace.skewMs);
    this.chaos = new Chaos(this);
  }

  get clockMs() {
    return this.timeline.now + this.sleptMs;
  }

  /** Rejects with the first broken promise of imru's. */
  async run() {
    const { params, partitions, evaluators, faults } = this.scenario;
    this.trace?.line(JSON.stringify(this.scenario));
    this.plan = await makePlan(this.job, { params, partitions });
    this.#startDriver(evaluators, faults);
    while (!this.#succeeded) {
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
    this.auditor.concluded(this.disk.outcome, await cleanRun(this.scenario));
    this.spanLog?.audit(this.clockMs);
    return this;
  }

  /** A run that has not succeeded is resumed, on any number of evaluators. */
  driverEnded() {
    this.#succeeded = this.disk.outcome?.status === 'succeeded';
    if (this.#succeeded) return;
    this.note('resume');
    this.#startDriver(this.dice.whole(1, this.scenario.evaluators), []);
  }

  count(kind) {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
  }

  note(kind, detail = '') {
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

  #startDriver(evaluators, faults) {
    this.driver = new DriverProcess(this, evaluators, faults);
    this.auditor.driverStarted(this.driver);
  }
}

const cleanRuns = new Map();

async function cleanRun({ job, params, partitions }) {
  const key = JSON.stringify([job, params, partitions]);
  if (!cleanRuns.has(key)) {
    const events = [];
    const report = await runInProcess(JOBS[job], { params, partitions, onEvent: (event) => events.push(event) });
    cleanRuns.set(key, { ...report, events });
  }
  return cleanRuns.get(key);
}
