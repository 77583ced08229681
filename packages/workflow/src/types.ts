import type { Job } from '#api/job.js';
import type { ErrorReport, Report } from '#api/report.js';
import type { ResumeOptions } from '#driver';
import type { Dimension, Entry, Range, Step, SweepEnd, Trial } from '#store/workflow/records.js';

type Fields = Record<string, unknown>;
/** Nothing is known of the parameters of a job that is given by its path. */
type Known<Params> = unknown extends Params ? Fields : Partial<Params>;
type Space<Params> = unknown extends Params
  ? Record<string, Dimension>
  : { [Name in keyof Params]?: (number extends Params[Name] ? Range : never) | { values: readonly Params[Name][] } };

/** What a sweep searches, as its file has it. */
export interface SweepDefinition<Params = unknown> {
  /** A job, the path of its module, or the name of an algorithm of `imru train`. */
  job: Job<Params> | string | URL;
  /** The parameters that are not searched. */
  params?: NoInfer<Known<Params>>;
  /** The direction defaults to `minimize`. The sweep ends when a trial's value reaches `goal`. */
  objective: { metric: string; direction?: 'minimize' | 'maximize'; goal?: number };
  /** Default `tpe`. */
  algorithm?: 'grid' | 'random' | 'tpe';
  space: NoInfer<Space<Params>>;
  /** Required, but for a grid. */
  maxTrials?: number;
  /** Default 1. */
  parallelTrials?: number;
  /** The sweep fails once this many trials have. No limit by default. */
  maxFailedTrials?: number;
  earlyStopping?: 'median' | 'halving';
  /** Seeds the search. Default 0. */
  seed?: number;
  /** Of each trial's run. */
  partitions?: number;
  /** Seeds each trial's `context.random`. Default 0. */
  runSeed?: number;
}

interface StepBase {
  /** Files and folders. */
  inputs?: readonly string[];
  outputs?: readonly string[];
  /** Steps that must have finished first. */
  needs?: readonly string[];
  /** Default 0. */
  retries?: number;
}

interface CommandStep extends StepBase {
  /** A program and its arguments. No shell reads them. */
  command: readonly string[];
  env?: Record<string, string>;
}

interface JobStep<Params> extends StepBase {
  job: Job<Params> | string | URL;
  params?: NoInfer<Known<Params>>;
  /** A sweep step, whose best parameters are added to `params`. */
  paramsFrom?: string;
  partitions?: number;
  seed?: number;
  /** Takes the result as JSON, or an algorithm's model. */
  out?: string;
}

interface SweepStep<Params> extends StepBase {
  /** A definition, or the path of its file. */
  sweep: SweepDefinition<Params> | string;
  /** Takes the best trial's result. */
  out?: string;
  /** Takes the sweep's report, as JSON. */
  report?: string;
}

/**
 * The steps of a pipeline, as its file has them. `Params` has the parameters of each step's job, by the step's name.
 */
export interface PipelineDefinition<Params = Fields> {
  /** Default: the cores. */
  maxParallel?: number;
  steps: { [Name in keyof Params]: CommandStep | JobStep<Params[Name]> | SweepStep<Params[Name]> };
}

/**
 * An entry of the journal of a sweep or a pipeline. `within` names the step, when a pipeline passes on a trial of its
 * sweep. Later releases may add types and fields.
 */
export type WorkflowEvent = Exclude<Entry, { type: 'memory' | 'alive' }> & { within?: string };

/** Those of a run, which apply to each trial or step. `evaluators` is what they have between them. */
export interface WorkflowOptions extends Omit<ResumeOptions, 'onEvent'> {
  /** It is not awaited. An exception or a rejection from it fails the sweep or the pipeline. */
  onEvent?: (event: WorkflowEvent) => unknown;
}

export interface StartOptions extends WorkflowOptions {
  runId?: string;
  /** Where the relative paths of a definition that is an object start. Default: the working directory. */
  cwd?: string;
}

export interface SweepExports {
  /** A file for the best trial's result, or for its model if the job is an algorithm. */
  out?: string;
  /** A file for the trials, which is written however the sweep ends. */
  csv?: string;
}

/** The options of `sweep`. */
export interface SweepOptions extends StartOptions, SweepExports, Pick<SweepDefinition, 'seed' | 'partitions'> {}

export interface WorkflowResumeOptions
  extends WorkflowOptions, SweepExports, Pick<SweepDefinition, 'maxTrials' | 'maxFailedTrials'> {}

/** The options of `pipeline`. */
export interface PipelineOptions extends StartOptions {
  /** Steps to run again, with all that come after them. */
  restart?: string | readonly string[];
  /** Changes nothing. The steps that would run are `pending`, each with its `reason`. */
  dryRun?: boolean;
}

/** How a sweep ended, with its trials and the best of them. */
export interface SweepReport<Params = unknown> {
  runId: string;
  status: Report['status'];
  /** Null when no trial has succeeded. */
  best: Trial<Known<Params>> | null;
  trials: Trial<Known<Params>>[];
  endedBy?: SweepEnd;
  error?: ErrorReport;
}

/** How a pipeline and each of its steps ended. */
export interface PipelineReport<Name extends PropertyKey = string> {
  runId: string;
  status: Report['status'];
  steps: Record<Name, Pick<Step, 'status' | 'reason' | 'runId' | 'tries' | 'error' | 'log' | 'warning'>>;
  dryRun?: true;
  error?: ErrorReport;
}
