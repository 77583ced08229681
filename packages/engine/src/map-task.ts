import { CodedError } from '#api/errors.js';
import type { MapContext, MapFunction } from '#api/tasks.js';
import { decodeValue, encodeValue } from './codec.js';
import { fingerprint } from './fingerprint.js';
import type { LoadedPartition } from './load.js';
import { Instance } from './scope.js';
import type { Scope } from './scope.js';

/** A round's input, shared by the mappers of one evaluator. In round 1 it catches a mapper that changes it. */
export class SharedInput {
  private readonly print?: string;

  constructor(
    readonly value: unknown,
    readonly round: number,
    /** Whether several maps may be under way at once. */
    private readonly overlapping = false,
  ) {
    if (round === 1) this.print = fingerprint(value);
  }

  assertUnchanged(): void {
    if (this.print === undefined || fingerprint(this.value) === this.print) return;
    const who = this.overlapping ? 'map(), or one under way beside it,' : 'map()';
    throw new CodedError('INPUT_MUTATED', `${who} changed its input, which other partitions share; change a copy`);
  }
}

/** The mapper of one partition, for one attempt. */
export class MapTask {
  private constructor(
    private readonly mapper: Instance<MapFunction>,
    private readonly loaded: LoadedPartition,
  ) {}

  static async create(scope: Scope, loaded: LoadedPartition): Promise<MapTask> {
    const mapper = await Instance.build<MapFunction>(scope.job.map, ['map'], scope, loaded.partition);
    if ('snapshot' in mapper.value !== 'restore' in mapper.value) {
      throw new CodedError('BAD_JOB', `class ${scope.job.map.name} needs both snapshot() and restore(), or neither`);
    }
    return new MapTask(mapper, loaded);
  }

  /** Whether it carries state between rounds. */
  get stateful(): boolean {
    return 'snapshot' in this.mapper.value;
  }

  async map(input: SharedInput): Promise<unknown> {
    const output = await this.mapper.value.map(input.value, this.context(input.round));
    input.assertUnchanged();
    return output;
  }

  async snapshot(): Promise<Uint8Array> {
    return encodeValue(await this.mapper.value.snapshot?.(), 'snapshot()');
  }

  /** `round` is the one after whose map the snapshot was taken. */
  async restore(snapshot: Uint8Array, round: number): Promise<void> {
    await this.mapper.value.restore?.(decodeValue(snapshot), this.context(round));
  }

  dispose(): Promise<void> {
    return this.mapper.dispose();
  }

  private context(round: number): MapContext {
    const { data, partition } = this.loaded;
    return Object.assign(this.mapper.context(round), { data, partition, round });
  }
}
