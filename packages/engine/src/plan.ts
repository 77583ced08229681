import { CodedError, badOption } from '#api/errors.js';
import type { FileStat } from '#api/files.js';
import type { Job } from '#api/job.js';
import type { DataLoader, PlanContext } from '#api/tasks.js';
import type { Logger } from '#api/tokens.js';
import { describeValue, stringsIn } from '#api/values.js';
import { Objects } from '#s3';
import { encodeValue } from './codec.js';
import { copyValue } from './copy.js';
import { limitDisposals } from './disposal.js';
import { blameMissingFile } from './failure.js';
import { localFiles, withObjects } from './local-files.js';
import { resolveParams } from './params.js';
import type { Reuse } from './plan-memory.js';
import { Instance } from './scope.js';

export const MAX_PARTITIONS = 65_536;

/** What decides a run's result, beside the job and its files. */
export interface PlanOptions<Params = unknown> {
  params?: Params;
  /** Overrides the job's default. A loader's `plan` has the last word. */
  partitions?: number;
  /** Seeds `context.random`. Default 0. */
  seed?: number;
  /** One in-memory value per partition, in place of the job's loader. */
  data?: readonly unknown[];
}

/** All that is decided once for a run. */
export interface Plan {
  params: unknown;
  seed: number;
  /** Whether `parts` are the partitions' data, rather than their descriptors. */
  inMemory: boolean;
  /** One encoded value per partition. */
  parts: Uint8Array[];
  /** The versions of the objects in S3 that the plan saw, which are the only ones that the run may read. */
  objects?: FileStat[];
}

export async function makePlan(job: Job, options: PlanOptions, logger: Logger, reuse?: Reuse): Promise<Plan> {
  const { data, seed = 0, partitions = data?.length ?? job.partitions } = options;
  if (!Number.isSafeInteger(seed)) throw badOption(`seed must be a whole number, not ${String(seed)}`);
  if (data !== undefined && (!Array.isArray(data) || data.length === 0)) {
    throw badOption(`data must be an array with one value per partition, not ${describeValue(data)}`);
  }
  checkCount(partitions, 'partitions');
  if (data && partitions !== data.length) {
    throw badOption(`partitions is ${partitions}, but data has ${data.length} values; leave partitions out`);
  }
  const params = await resolveParams(job, options.params);
  if (data) return { params, seed, inMemory: true, parts: encodeData(data) };

  let descriptors: readonly unknown[] = Array.from({ length: partitions });
  const seen = new Objects();
  if (job.data && hasPlan(job)) {
    const files = withObjects(localFiles, seen);
    const disposing = limitDisposals((message) => logger.warn(message));
    const scope = { job, params, partitions, seed, attempt: 0, logger, files, disposing };
    const first = { index: 0, count: partitions, descriptor: undefined };
    const loader = await Instance.build<DataLoader>(job.data, ['plan', 'load'], scope, first);
    // It runs once and alone, so it may change its own copy of the params. Round -1 gives it a stream of its own.
    const own = { params: copyValue(params, 'params'), requested: options.partitions !== undefined, logger };
    const context: PlanContext = {
      ...loader.context(-1),
      ...own,
      ...(reuse && { reuse: (key, make) => reuse(key, make, files) }),
    };
    try {
      descriptors = await loader.value.plan!(context);
    } catch (error) {
      throw blameMissingFile(error);
    } finally {
      await loader.dispose();
    }
    if (!Array.isArray(descriptors)) {
      throw new CodedError('BAD_JOB', `plan() must return an array of descriptors, not ${describeValue(descriptors)}`);
    }
    checkCount(descriptors.length, 'the number of descriptors from plan()');
  }
  const parts = descriptors.map((part, i) => encodeValue(part, `plan()[${i}]`));
  const objects = seen.pins(() => stringsIn(descriptors));
  return { params, seed, inMemory: false, parts, ...(objects.length > 0 && { objects }) };
}

export function hasPlan(job: Job): boolean {
  return job.data !== undefined && 'plan' in (job.data.prototype as object);
}

function encodeData(data: readonly unknown[]): Uint8Array[] {
  try {
    return Array.from(data, (part, i) => encodeValue(part, `data[${i}]`));
  } catch (error) {
    throw badOption((error as Error).message);
  }
}

function checkCount(count: number, name: string): void {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARTITIONS) return;
  throw badOption(`${name} must be a whole number from 1 to ${MAX_PARTITIONS}, not ${String(count)}`);
}
