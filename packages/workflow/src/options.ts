import { TEXT, checkOptions, whole } from '#driver/option-rules.js';
import type { Rule } from '#driver/option-rules.js';
import { RESUME_RULES, settingsOf } from '#driver/options.js';
import type { Runtime } from '#driver/runtimes/runtime.js';
import { selectRuntime } from '#driver/runtimes/select.js';
import { parseFault } from '#protocol/faults.js';
import { currentPlatform } from '#protocol/launch.js';
import type { PipelineOptions, SweepOptions, WorkflowOptions, WorkflowResumeOptions } from './types.js';

const PATH = RESUME_RULES.home;
const START = { ...RESUME_RULES, runId: TEXT, cwd: PATH };
const EXPORTS = { out: PATH, csv: PATH };

export const SWEEP_RULES: Record<keyof SweepOptions, Rule> = {
  ...START,
  ...EXPORTS,
  seed: ['a whole number', Number.isSafeInteger],
  partitions: whole(1),
};

export const PIPELINE_RULES: Record<keyof PipelineOptions, Rule> = {
  ...START,
  restart: RESUME_RULES.fault,
  dryRun: RESUME_RULES.keep,
};

export const WORKFLOW_RESUME_RULES: Record<keyof WorkflowResumeOptions, Rule> = {
  ...RESUME_RULES,
  ...EXPORTS,
  maxTrials: whole(1),
  maxFailedTrials: whole(0),
};

/** Refuses what every run would, and returns the runtime. */
export function checkWorkflowOptions(options: WorkflowOptions, rules: Record<string, Rule>): Runtime {
  checkOptions(options, rules);
  for (const spec of [options.fault ?? []].flat()) parseFault(spec, Infinity);
  return selectRuntime(options);
}

/** The part of `run.json` that says how the runs are carried out. */
export function setupOf(options: WorkflowOptions, runtime: Runtime) {
  return { runtime: runtime.name, platform: currentPlatform(), partitions: 0, settings: settingsOf(options) };
}
