import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Container } from 'inversify';
import { CodedError } from './errors.js';
import type { Built, Declared, LoaderMisfit, MapperMisfit, ReducerMisfit, Unless, UpdateMisfit } from './job-fit.js';
import { isReducer } from './reducers.js';
import type { Reducer } from './reducers.js';
import type { Done } from './steps.js';
import type { DataLoader, MapFunction, UpdateFunction } from './tasks.js';
import { isRecord } from './values.js';

type Class<T> = new (...dependencies: never[]) => T;

/** Parameters as a caller gives them. */
type GivenParams<P> = P extends StandardSchemaV1 ? StandardSchemaV1.InferInput<P> : Partial<P>;

/** Parameters as tasks get them. */
type ResolvedParams<P> = P extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<P> : P;

type Finished<S> = S extends Done<infer Result> ? Result : never;
type ResultOf<U extends UpdateFunction> = Finished<Awaited<ReturnType<U['initialize'] | U['update']>>>;

/** The parts and settings of a job. */
export interface JobDefinition<P = object, Input = unknown, Output = unknown, U = UpdateFunction> {
  /** `import.meta.url`, or `__filename` in CommonJS: evaluators import this module, and find the job among its exports. */
  module: string;
  /** Defaults to the module's file name. Jobs of one module need different names. */
  name?: string;
  /** An object of defaults, or a Standard Schema. */
  params?: P;
  /** The default count, 8 if omitted. It depends on the job and its data, never on the machine. */
  partitions?: number;
  data?: Class<DataLoader>;
  map: Class<MapFunction<Input, Output>>;
  reduce: NoInfer<Reducer<Output, Input, ResolvedParams<P>>>;
  update: Class<U>;
  /** Adds the job's own bindings. Every task has a container to itself. */
  configure?: (container: Container) => void;
  /** Packages that cannot be bundled, such as native addons. Each host resolves them. */
  external?: readonly string[];
  /** How many of an evaluator's async maps may be under way at once, for mappers that mostly wait. Default 1. */
  concurrency?: number;
  /** Lets partitions move from slow evaluators to others. A mapper must keep no state outside its snapshot. */
  balance?: boolean;
}

declare const types: unique symbol;

/** What `defineJob` gives, and `run` takes. */
export interface Job<Params = object, Result = unknown> extends Readonly<JobDefinition> {
  readonly name: string;
  readonly partitions: number;
  /** Carries the types to `run`; it does not exist at run time. */
  readonly [types]?: { params: Params; result: Result };
}

const JOB = Symbol.for('imru.Job');
/** The brand points to the job itself, which tells it from a copy. */
type Branded = Pick<Job, 'module' | 'name' | 'partitions'> & { [JOB]?: Branded };
const DEFAULT_PARTITIONS = 8;
const FIELDS = [
  'module',
  'name',
  'params',
  'partitions',
  'data',
  'map',
  'reduce',
  'update',
  'configure',
  'external',
  'concurrency',
  'balance',
];

/** The parts once more, to infer their own types. */
interface Parts<Params, Loader, Mapper, Reduce> {
  params?: Params;
  data?: Loader;
  map: Mapper;
  reduce: Reduce;
}

/** What each part must be to fit the others. */
interface Fitting<Params, Loader, Mapper, Reduce, Update> {
  data?: NoInfer<Unless<LoaderMisfit<Built<Loader>, Params>>>;
  map: NoInfer<Unless<MapperMisfit<Built<Mapper>, Built<Loader>, Update, Params>>>;
  reduce: NoInfer<Unless<ReducerMisfit<Reduce, Built<Mapper>>>>;
  update: NoInfer<Unless<UpdateMisfit<Update, Built<Mapper>, Reduce, Params>>>;
}

/** Makes a job of its parts, and infers its types from them. */
export function defineJob<
  P extends object,
  Input,
  Output,
  U extends UpdateFunction,
  Loader = unknown,
  Mapper = unknown,
  Reduce = unknown,
  Params = unknown,
>(
  definition: JobDefinition<P, Input, Output, U> &
    Parts<Params, Loader, Mapper, Reduce> &
    Fitting<NoInfer<Declared<ResolvedParams<P>, Params>>, Loader, Mapper, Reduce, U>,
): Job<GivenParams<P>, ResultOf<U>> {
  const problem = findProblem(definition as JobDefinition);
  if (problem) throw new CodedError('BAD_JOB', `defineJob: ${problem}`);
  const module = isAbsolute(definition.module) ? pathToFileURL(definition.module).href : definition.module;
  const name = definition.name ?? decodeURIComponent(module.replace(/^.*\/|\.[^./]*$/g, ''));
  const job: Branded = { ...definition, module, name, partitions: definition.partitions ?? DEFAULT_PARTITIONS };
  const original = job[JOB];
  if (original?.module === module && original.name === name) {
    throw new CodedError(
      'BAD_JOB',
      `defineJob: a variant of "${name}" needs its own \`name\` and \`module\`, and an export`,
    );
  }
  job[JOB] = job;
  return Object.freeze(job) as Job<GivenParams<P>, ResultOf<U>>;
}

export function isJob(value: unknown): value is Job {
  return typeof value === 'object' && value !== null && JOB in value;
}

/** False for a changed copy, which can run in this process but is not what evaluators would import. */
export function isDefinedJob(value: unknown): value is Job {
  return isJob(value) && (value as Branded)[JOB] === value;
}

/**
 * The name of a job of imru/ml that runs from `module`, and undefined for any other. Its mark holds its own module, so
 * a user's variant of it, which copies the mark, is the user's job.
 */
export function algorithmOf(job: Job, module: string): string | undefined {
  return Reflect.get(job, Symbol.for('imru.algorithm')) === module ? job.name : undefined;
}

function findProblem(job: JobDefinition): string | undefined {
  const unknown = Object.keys(job).find((field) => !FIELDS.includes(field));
  if (unknown) return `"${unknown}" is not part of a job; the parts are ${FIELDS.join(', ')}`;
  if (typeof job.module !== 'string' || !(job.module.startsWith('file:') || isAbsolute(job.module))) {
    return 'set `module: import.meta.url`, or `module: __filename` in CommonJS';
  }
  if (job.name !== undefined && typeof job.name !== 'string') return '`name` must be a string';
  if (job.params !== undefined && !isRecord(job.params) && !('~standard' in Object(job.params))) {
    return '`params` must be an object of defaults or a Standard Schema';
  }
  for (const field of ['partitions', 'concurrency'] as const) {
    const count = job[field];
    if (count !== undefined && !(Number.isInteger(count) && count > 0))
      return `\`${field}\` must be a whole number above 0`;
  }
  if (job.balance !== undefined && typeof job.balance !== 'boolean') return '`balance` must be true or false';
  if (!isClass(job.map)) return '`map` must be a class with a map() method';
  if (!isClass(job.update)) return '`update` must be a class with initialize() and update() methods';
  if (job.data !== undefined && !isClass(job.data)) return '`data` must be a class with a load() method';
  if (!isReducer(job.reduce))
    return '`reduce` must be sum, min, max, concat, byKey(…), a function, or a record of these';
  if (job.configure !== undefined && typeof job.configure !== 'function') return '`configure` must be a function';
  if (job.external !== undefined && !Array.isArray(job.external)) return '`external` must be a list of package names';
  return undefined;
}

function isClass(value: unknown): boolean {
  return typeof value === 'function' && value.prototype !== undefined;
}
