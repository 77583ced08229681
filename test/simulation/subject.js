import { runInProcess } from '#engine/in-process.js';
import { makePlan } from '#engine/plan.js';
import { Auditor } from './auditor.js';
import { Disk } from './disk.js';
import { JOBS } from './jobs.js';
import { SpanLog } from './span-log.js';

/** One run, from its start to its success, through as many drivers as that takes. */
export class Subject {
  disk = new Disk();
  /** Whether its start is set, and whether it has come. */
  due = false;
  started = false;
  succeeded = false;

  constructor(world, scenario, name) {
    Object.assign(this, { world, scenario, name, job: JOBS[scenario.job] });
    this.spanLog = scenario.trace && new SpanLog(scenario.trace.skewMs);
    this.auditor = new Auditor(this);
  }

  async prepare() {
    const { params, partitions, seed } = this.scenario;
    this.plan = await makePlan(this.job, { params, partitions, seed });
  }

  start() {
    this.started = true;
    this.world.startRun(this, this.scenario.share ?? this.scenario.evaluators, this.scenario.faults);
  }

  /** A run that has not succeeded is resumed, on any number of evaluators. */
  driverEnded() {
    const { world, scenario } = this;
    this.succeeded = this.disk.outcome?.status === 'succeeded';
    if (this.succeeded) return world.onSuccess();
    world.note('resume', this.name);
    world.startRun(this, scenario.share === 'all' ? 'all' : world.dice.whole(1, scenario.evaluators), []);
  }

  async audit() {
    this.auditor.concluded(this.disk.outcome, await cleanRun(this.scenario));
    this.spanLog?.audit(this.world.clockMs);
  }
}

const cleanRuns = new Map();

async function cleanRun({ job, params, partitions, seed }) {
  const key = JSON.stringify([job, params, partitions, seed]);
  if (!cleanRuns.has(key)) {
    const events = [];
    const report = await runInProcess(JOBS[job], { params, partitions, seed, onEvent: (event) => events.push(event) });
    cleanRuns.set(key, { ...report, events });
  }
  return cleanRuns.get(key);
}
