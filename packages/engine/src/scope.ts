import 'reflect-metadata';
import { CodedError } from '#api/errors.js';
import { Container, injectFromBase } from '#api/inversify.js';
import type { Newable } from '#api/inversify.js';
import type { Job } from '#api/job.js';
import type { TaskId } from '#api/report.js';
import type { Context } from '#api/tasks.js';
import { Attempt, Logger, Params, Partition } from '#api/tokens.js';
import { isRecord } from '#api/values.js';
import type { Disposing } from './disposal.js';
import type { StampedFiles } from './file-stamps.js';
import { localFiles } from './local-files.js';
import { createRandom } from './random.js';

/** What all tasks of an attempt share. */
export interface Scope {
  readonly job: Job;
  readonly params: unknown;
  readonly partitions: number;
  readonly seed: number;
  readonly attempt: number;
  readonly logger: Logger;
  /** By default, this machine's disk. */
  readonly files?: StampedFiles;
  /** Wraps every disposal, to hold it to a limit. */
  readonly disposing?: Disposing;
}

/** One instance of a job's class, with the container that built it, if it needed one. */
export class Instance<T extends { dispose?(): unknown }> {
  private constructor(
    readonly value: T,
    private readonly container: Container | undefined,
    private readonly scope: Scope,
    private readonly task: TaskId,
    private readonly logger: Logger,
  ) {}

  /** Each instance has a container to itself: a shared singleton would tie results to where partitions lie. */
  static async build<T extends { dispose?(): unknown }>(
    type: new (...dependencies: never[]) => T,
    methods: readonly (keyof T & string)[],
    scope: Scope,
    partition?: Partition,
  ): Promise<Instance<T>> {
    const task = partition?.index ?? 'update';
    const logger = scope.logger.child({ imruTask: task });
    freeze(scope.params);
    const container = scope.job.configure || isInjected(type) ? containerFor(scope, logger, partition) : undefined;
    const value = container ? await construct(type as Newable<T>, container, scope.job) : new type();
    const missing = methods.find((method) => typeof value[method] !== 'function');
    if (missing) throw new CodedError('BAD_JOB', `class ${type.name} needs a method ${missing}()`);
    return new Instance(value, container, scope, task, logger);
  }

  context(round: number): Context {
    const { params, partitions, attempt, seed, files = localFiles } = this.scope;
    let draw: (() => number) | undefined;
    const random = (): number => (draw ??= createRandom(seed, this.task, round))();
    return { params, partitions, attempt, logger: this.logger, random, files };
  }

  /** Whether `dispose` may run any of the job's code. */
  get needsDisposal(): boolean {
    return this.container !== undefined || this.value.dispose !== undefined;
  }

  dispose(): Promise<void> {
    if (!this.needsDisposal) return Promise.resolve();
    const work = async (): Promise<void> => {
      try {
        await this.value.dispose?.();
      } finally {
        await this.unbind();
      }
    };
    return this.scope.disposing?.(work) ?? work();
  }

  async unbind(): Promise<void> {
    await this.container?.unbindAllAsync();
  }
}

/** A container takes 15 kB and much of a recovery's time, so a class that asks nothing of one goes without. */
function isInjected(type: { length: number }): boolean {
  return type.length > 0 || Reflect.getMetadataKeys(type).length > 0;
}

function containerFor(scope: Scope, logger: Logger, partition: Partition | undefined): Container {
  const container = new Container();
  container.bind(Params).toConstantValue(scope.params);
  container.bind(Attempt).toConstantValue(scope.attempt);
  container.bind(Logger).toConstantValue(logger);
  if (partition) container.bind(Partition).toConstantValue(partition);
  return container;
}

async function construct<T>(type: Newable<T>, container: Container, job: Job): Promise<T> {
  try {
    inheritDependencies(type);
    await (job.configure?.(container) as unknown);
    if (!container.isBound(type)) container.bind(type).toSelf().inSingletonScope();
    return await container.getAsync(type);
  } catch (error) {
    if (!(error instanceof Error && error.constructor.name.includes('Inversify'))) throw error;
    const fix = 'mark each constructor parameter with @inject(token), and bind your own tokens in `configure`';
    // The rest of Inversify's message may advise decorator metadata, which a bundle never has.
    const detail = error.message.replace(/\s*If you're using typescript.*/s, '');
    throw new CodedError('BAD_JOB', `cannot build ${type.name}; ${fix}. ${detail}`);
  }
}

const inheriting = new WeakSet<object>();

/** Unless told to, Inversify would call the constructor that a class inherits with no arguments. */
function inheritDependencies(type: Newable): void {
  const base = Object.getPrototypeOf(type) as Newable;
  if (!base.prototype || inheriting.has(type)) return;
  inheriting.add(type);
  inheritDependencies(base);
  if (Reflect.getOwnMetadataKeys(base).length === 0) return;
  injectFromBase({ extendConstructorArguments: type.length === 0, extendProperties: true })(type);
}

/** The tasks of one evaluator share their params, so a change by one would tie results to where partitions lie. */
function freeze(value: unknown): void {
  if (!(Array.isArray(value) || isRecord(value)) || Object.isFrozen(value)) return;
  for (const item of Object.values(Object.freeze(value))) freeze(item);
}
