import type { Report } from '#api/report.js';
import type { StoredMetrics } from './event-log.js';

/** `run.json`: how a run was started. */
export interface RunRecord {
  format: number;
  runId: string;
  /** Absent for a plain run. A sweep or a pipeline has no partitions, and its folder holds other files. */
  kind?: 'sweep' | 'pipeline';
  /** The sweep that it is a trial of, or the pipeline that it is a step of. */
  parent?: string;
  /** The file that defines a sweep or a pipeline. */
  file?: string;
  job: string;
  /** Which algorithm of imru/ml the job is, or null. Older folders lack it: read it with `storedAlgorithm`. */
  algorithm?: string | null;
  /** The URL of the job's module. */
  module: string;
  createdAt: number;
  /** The working directory, against which the job's relative paths resolve. */
  cwd: string;
  /** `local`, the default, or `ssh`, `slurm` or `kubernetes`. */
  runtime?: string;
  platform: string;
  partitions: number;
  /** The count that was asked for, which a loader's plan may have overruled. */
  askedPartitions?: number;
  /** Where the command saves the model or the best result, and a sweep's trials. */
  out?: string;
  csv?: string;
  /** The settings that were given, which a resume takes as its defaults. */
  settings: Record<string, number | boolean>;
  /** When each resume began, and what it ran with. Older folders lack it. */
  resumes?: ({ at: number } & Pick<RunRecord, 'runtime' | 'settings'>)[];
}

export interface Bundle {
  code: string;
  sourceMap: string;
}

/** A report, less its result. Older folders have their metrics in the log alone. */
export type Outcome = Omit<Report, 'result' | 'metrics'> & { metrics?: StoredMetrics };
