import type { Cells } from '#store/comparison.js';
import type { RunFolder } from '#store/run-folder.js';
import { readParamCells } from '#store/run-params.js';
import type { RunStatus } from '#store/status.js';
import { latestSettings } from './configuration.js';
import type { Latest } from './configuration.js';
import type { Metric } from './digest.js';
import type { RunReader } from './run-reader.js';

/** One of the runs that are set side by side. */
export interface Candidate extends Omit<RunStatus, 'status'>, Latest {
  /** For a trial, its sweep's verdict. */
  status: RunStatus['status'] | 'stopped';
  params: Cells;
  curves: Metric[];
}

export interface Comparison {
  runs: Candidate[];
  /** Why any other that was asked for is left out. */
  problems: string[];
}

export async function readCandidate(folder: RunFolder, reader: RunReader): Promise<Candidate> {
  const { status, digest } = await reader.digest();
  const { runtime, settings } = latestSettings(folder.readRecord(), digest);
  return { ...status, runtime, settings, params: await readParamCells(folder), curves: digest.progress().metrics };
}
