import { CodedError } from '#api/errors.js';
import type { MapContext, MapFunction } from '#api/tasks.js';
import { decodeValue, encodeValue } from './codec.js';
import { fingerprint } from './fingerprint.js';
import type { LoadedPartition } from './load.js';
import { Instance } from './scope.js';
import type { Scope } from './scope.js';

/** A round's input, shared by the mappers of one evaluator. In round 1 it catches a mapper that changes it. */
export class SharedInput {
  readonly isGuarded: boolean;
  private readonly print?: string;

  constructor(
    readonly value: unknown,
    readonly round: number,
    /** Whether several maps may be under way at once. */
    private readonly overlapping = false,
  ) {
    this.isGuarded = round === 1;
    if (this.isGuarded) this.print = fingerprint(value);
  }

  async guard(pending: unknown): Promise<unknown> {
    const output = await pending;
    this.assertUnchanged();
    return output;
  }

  assertUnchanged(): void {
    if (fingerprint(this.value) === this.print) return;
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

  get needsDisposal(): boolean {
    return this.mapper.needsDisposal;
  }

  /** The output, or a promise of it. It throws where the job's `map` does. */
  map(input: SharedInput): unknown {
    const output = this.mapper.value.map(input.value, this.context(input.round));
    return input.isGuarded ? input.guard(output) : output;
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
    const { params, partitions, attempt, logger, random, files } = this.mapper.context(round);
    return { params, partitions, attempt, logger, random, files, data, partition, round };
  }
}
