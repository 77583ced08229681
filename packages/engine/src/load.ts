import { CodedError } from '#api/errors.js';
import type { Job } from '#api/job.js';
import type { Context, DataLoader } from '#api/tasks.js';
import type { Partition } from '#api/tokens.js';
import { isRecord } from '#api/values.js';
import type { Fields } from '#api/values.js';
import { decodeValue } from './codec.js';
import { copyValue } from './copy.js';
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
  if (!inMemory && scope.job.data) return (await Loader.build(scope.job.data, scope, index, part)).load();
  const data = decodeValue(part);
  const partition = { index, count: scope.partitions, descriptor: inMemory ? undefined : data };
  return { partition, data, dispose: () => Promise.resolve() };
}

/** The job's loader, for one partition. */
export class Loader {
  /** Whether the data may depend on the run's seed. */
  drewRandom = false;
  /** The parameters that `key` has looked at. */
  readonly paramsRead = new Set<string>();

  private constructor(
    private readonly instance: Instance<DataLoader>,
    readonly partition: Partition,
  ) {}

  static async build(type: NonNullable<Job['data']>, scope: Scope, index: number, part: Uint8Array): Promise<Loader> {
    const partition = { index, count: scope.partitions, descriptor: decodeValue(part) };
    const loader = new Loader(await Instance.build<DataLoader>(type, ['load'], scope, partition), partition);
    await loader.call((value) => {
      if (!Object.hasOwn(value, 'plan')) return;
      throw new CodedError('BAD_JOB', `${type.name}.plan is a field, so it was never called; make it a method`);
    });
    return loader;
  }

  /** Undefined if the data is not to be shared. */
  key(): Promise<unknown> {
    const context = this.context();
    const get = (params: Fields, name: string): unknown => {
      this.paramsRead.add(name);
      return params[name];
    };
    const params = isRecord(context.params) ? new Proxy(context.params, { get }) : context.params;
    return this.call(async (value) => {
      if (typeof value.key !== 'function') return undefined;
      return copyValue(await value.key(this.partition, { ...context, params }), 'key()');
    });
  }

  async load(): Promise<LoadedPartition> {
    const { partition, instance } = this;
    const data = await this.call((value) => value.load(partition, this.context()));
    return { partition, data, dispose: () => instance.dispose() };
  }

  /** In place of `load`, when the data is there already. The job's `dispose` goes with the loader that made it. */
  discard(): Promise<void> {
    return this.instance.unbind();
  }

  private context(): Context {
    const context = this.instance.context(0);
    const random = (): number => {
      this.drewRandom = true;
      return context.random();
    };
    return { ...context, random };
  }

  private async call(method: (value: DataLoader) => unknown): Promise<unknown> {
    try {
      return await method(this.instance.value);
    } catch (error) {
      // The first failure is the one to report.
      await this.instance.dispose().catch(() => {});
      throw blameMissingFile(error);
    }
  }
}
