import type { LogEvent } from '#api/report.js';
import { fingerprint } from '#engine/fingerprint.js';
import { createEventLogger } from '#engine/logging.js';
import { PlanMemory } from '#engine/plan-memory.js';
import type { Reuse } from '#engine/plan-memory.js';
import { hasPlan, makePlan } from '#engine/plan.js';
import type { Plan } from '#engine/plan.js';
import { Recent } from '#engine/recent.js';
import type { PreparedJob } from './bundle/prepare-job.js';
import { unlessCancelled } from './cancel.js';
import type { RunOptions } from './options.js';
import { PlannerProcess } from './planner-process.js';

const MAX_PLANNERS = 4;

/** Makes the plans of a fleet's runs, and keeps what they may reuse. */
export class Planning {
  private readonly memory = new PlanMemory();
  private readonly all = new Set<PlannerProcess>();
  private readonly planners = new Recent<PlannerProcess>(MAX_PLANNERS, (planner) => void this.retire(planner));

  /** A fleet for one run has nothing to reuse. */
  constructor(private readonly once: boolean) {}

  async plan(
    cwd: string,
    prepared: PreparedJob,
    options: RunOptions<unknown>,
    onLog: (event: LogEvent) => void,
  ): Promise<Plan> {
    const { job, bundle } = prepared;
    const code = (): string => fingerprint([bundle.code, job.name, cwd]);
    if (cwd === process.cwd() || !hasPlan(job)) {
      const logger = createEventLogger(onLog);
      const plan = (reuse?: Reuse) => unlessCancelled(makePlan(job, options, logger, reuse), options.signal);
      return this.once ? plan() : this.memory.lend(code(), logger, plan);
    }
    const name = code();
    const planner = this.planners.get(name) ?? new PlannerProcess(cwd);
    this.all.add(planner);
    this.planners.set(name, planner);
    try {
      return await planner.plan(prepared, options, onLog);
    } finally {
      if (this.once) await this.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.all].map((planner) => this.retire(planner)));
  }

  private async retire(planner: PlannerProcess): Promise<void> {
    await planner.close();
    this.all.delete(planner);
  }
}
