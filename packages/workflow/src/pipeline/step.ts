import type { Fields } from '#api/values.js';
import type { PreparedJob } from '#driver/bundle/prepare-job.js';
import type { LoadedSweep } from '../sweep/load.js';
import type { Node } from './graph.js';

export type Work =
  | { kind: 'command'; command: string[]; env?: Record<string, string> }
  | { kind: 'job'; job: PreparedJob; params: Fields; paramsFrom?: string; partitions?: number; seed?: number }
  | ({ kind: 'sweep' } & LoadedSweep);

export interface LoadedStep extends Node {
  work: Work;
  retries: number;
  /** From the pipeline's folder. */
  out?: string;
  report?: string;
  /** Present if earlier steps write its job's code or its sweep's file: what was read before they ran is out of date. */
  reload?: () => Promise<LoadedStep>;
}
