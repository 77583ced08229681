// The process behind a PlannerProcess.
import { loadBundledJob } from '#engine/bundled-job.js';
import { decodeValue } from '#engine/codec.js';
import { refusal } from '#engine/failure.js';
import { JobTimers } from '#engine/job-timers.js';
import { createEventLogger } from '#engine/logging.js';
import { PlanMemory } from '#engine/plan-memory.js';
import { makePlan } from '#engine/plan.js';
import type { PlanOptions } from '#engine/plan.js';
import { PlanLogs } from './plan-logs.js';
import type { PlanReply, PlanRequest } from './planner-process.js';

const memory = new PlanMemory();

async function answer({ code, module, name, options }: PlanRequest): Promise<PlanReply> {
  const timers = new JobTimers();
  const { events: logs, add } = new PlanLogs();
  try {
    const job = await loadBundledJob(code, module, name, timers.functions);
    const logger = createEventLogger(add);
    const given = decodeValue(options) as PlanOptions;
    return { logs, plan: await memory.lend(name, logger, (reuse) => makePlan(job, given, logger, reuse)) };
  } catch (error) {
    return { logs, error: refusal('', error).report.error! };
  } finally {
    timers.clear();
  }
}

process.on('message', (request: PlanRequest) => void answer(request).then((reply) => process.send!(reply)));
process.on('disconnect', () => process.exit());
