import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CodedError } from '#api/errors.js';
import { algorithmOf } from '#api/job.js';
import type { Fields } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import { fingerprint } from '#engine/fingerprint.js';
import { resolveParams } from '#engine/params.js';
import { hasPlan } from '#engine/plan.js';
import type { Plan, PlanOptions } from '#engine/plan.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { unreadable } from '#store/files.js';
import type { RunFolder } from '#store/run-folder.js';
import type { PreparedJob } from './bundle/prepare-job.js';

/** A run as it is asked for now. */
interface Request {
  prepared: PreparedJob;
  options: PlanOptions;
  cwd: string;
  plan: () => Promise<Plan>;
}

/** Refuses a stored run whose result would not be the answer to the request. */
export async function refuseOtherRun(folder: RunFolder, request: Request): Promise<void> {
  const difference = await differenceOf(folder, request);
  if (difference === undefined) return;
  const fix = `choose another id, take the stored run on with ${folder.command('resume')}, or delete it with ${folder.command('rm')}`;
  throw new CodedError('RUN_EXISTS', `run ${folder.runId} exists already, with ${difference}; ${fix}`);
}

async function differenceOf(folder: RunFolder, { prepared, options, cwd, plan }: Request): Promise<string | undefined> {
  const record = folder.readRecord();
  if (record.kind) return `a ${record.kind} in it`;
  const refuse = (error: unknown): never => {
    throw unreadable(folder.path, error);
  };
  const stored = await folder.readPlan().catch(refuse);
  const { job } = prepared;
  if (job.name !== record.job) return `another job (${record.job})`;
  if (!(await hasSameCode(folder, prepared).catch(refuse))) return 'other code';

  const changed = changedFields(stored.params, await resolveParams(job, options.params));
  if (changed.length > 0) return `other parameters (${changed.join(', ')})`;
  if ((options.seed ?? 0) !== stored.seed) return `another seed (${stored.seed})`;

  const partitions = options.partitions ?? options.data?.length ?? (hasPlan(job) ? undefined : job.partitions);
  if (partitions !== record.partitions && partitions !== record.askedPartitions) {
    return `another number of partitions (${record.askedPartitions ?? record.partitions})`;
  }
  if (stored.inMemory !== (options.data !== undefined)) return 'other data';
  // A plan may read all the input, so it is made again only where equal parameters can stand for other data.
  if (!stored.inMemory && (cwd === record.cwd || !hasPlan(job))) return undefined;
  const hashOf = ({ parts }: Plan): string => fingerprint(parts.map((part) => fingerprint(decodeValue(part))));
  if (hashOf(await plan()) === hashOf(stored)) return undefined;
  return stored.inMemory ? 'other data' : `the data that its parameters name in ${record.cwd}`;
}

/** An upgrade of imru changes the code of its algorithms, and the run goes on with the code that it has stored. */
async function hasSameCode(folder: RunFolder, { job, module, bundle }: PreparedJob): Promise<boolean> {
  const algorithm = algorithmOf(job, module);
  if (algorithm) return algorithm === storedAlgorithm(folder);
  return placeless(bundle.code, module) === placeless(folder.readBundle().code, folder.readRecord().module);
}

/** A bundle spells out where its files lie, and a project may have been moved with its store. */
function placeless(code: string, module: string): string {
  return code.replaceAll(`"${dirname(module)}`, '"').replaceAll(`"${dirname(fileURLToPath(module))}`, '"');
}

function changedFields(before: unknown, after: unknown): string[] {
  if (fingerprint(before) === fingerprint(after)) return [];
  const [old, now] = [Object(before) as Fields, Object(after) as Fields];
  return Object.keys({ ...old, ...now }).filter((name) => fingerprint(old[name]) !== fingerprint(now[name]));
}
