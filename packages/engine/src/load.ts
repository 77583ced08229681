import { CodedError } from '#api/errors.js';
import type { DataLoader } from '#api/tasks.js';
import type { Partition } from '#api/tokens.js';
import { decodeValue } from './codec.js';
import { blameMissingFile } from './failure.js';
import { Instance } from './scope.js';
import type { Scope } from './scope.js';

/** A partition in memory. It outlives the tasks that map it. */
export interface LoadedPartition {
  readonly partition: Partition;
  readonly data: unknown;
  dispose(): Promise<void>;
}

/** `part` is the partition's entry in the plan. */
export async function loadPartition(
  scope: Scope,
  index: number,
  part: Uint8Array,
  inMemory: boolean,
): Promise<LoadedPartition> {
  const value = decodeValue(part);
  const partition = { index, count: scope.partitions, descriptor: inMemory ? undefined : value };
  const type = scope.job.data;
  if (inMemory || !type) return { partition, data: value, dispose: () => Promise.resolve() };

  const loader = await Instance.build<DataLoader>(type, ['load'], scope, partition);
  try {
    if (Object.hasOwn(loader.value, 'plan')) {
      throw new CodedError('BAD_JOB', `${type.name}.plan is a field, so it was never called; make it a method`);
    }
    const data = await loader.value.load(partition, loader.context(0));
    return { partition, data, dispose: () => loader.dispose() };
  } catch (error) {
    // The failure of load() is the one to report.
    await loader.dispose().catch(() => {});
    throw blameMissingFile(error);
  }
}
