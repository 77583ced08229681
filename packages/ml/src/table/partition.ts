import { InputError } from '#api';
import type { Context, MapContext, PlanContext } from '#api';
import { loadTable, planTable } from '#data';
import type { Table, TableOptions, TablePart, TableSchema } from '#data';
import { allocate } from '../arena.js';
import { fromMemory } from './in-memory.js';
import type { TableParams } from './params.js';

export type LabelKind = TableOptions['labels'];

export interface Parts {
  /** `imru train` stores the first partition's with the model. */
  readonly schema: TableSchema;
  readonly training: TablePart;
  readonly validation: TablePart | undefined;
}

export interface Tables {
  readonly training: Table;
  readonly validation: Table | undefined;
}

/** Held-out rows are spread over the same partitions, and read into the same features. */
export async function planParts(context: PlanContext<TableParams>, labels: LabelKind): Promise<Parts[]> {
  const { file, validate, columns, oneHot, ...shared } = context.params;
  if (file === undefined)
    throw new InputError('the job needs rows: set the parameter `file`, or the run option `data`');
  const parts = await planTable({ ...shared, files: [file].flat(), columns, oneHot, labels }, context);
  const { schema } = parts[0]!;
  const alike = { ...context, requested: true, partitions: parts.length };
  const heldOut = validate && (await planTable({ ...shared, files: [validate].flat(), schema, labels }, alike));
  return parts.map((training, i) => ({ schema, training, validation: heldOut ? heldOut[i] : undefined }));
}

/** Dense values go straight to where kernels that need `scratchBytes` can read them. */
export async function loadParts(
  { training, validation }: Parts,
  context: Context,
  scratchBytes: number,
): Promise<Tables> {
  const load = (part: TablePart) => loadTable(part, context, (length) => allocate(length, scratchBytes));
  return { training: await load(training), validation: validation && (await load(validation)) };
}

const FIXES = { validate: '; give each partition a field `validation`', oneHot: '; encode the categories first' };
const cache = new WeakMap<object, Tables>();

/** A partition's data, whether it came from files or from the run option `data`. */
export function tablesOf({ data, params, partition }: MapContext<unknown, TableParams>, labels: LabelKind): Tables {
  if (partition.descriptor !== undefined) return data as Tables;
  const known = cache.get(data as object);
  if (known) return known;
  for (const name of ['validate', 'oneHot'] as const) {
    if (params[name]) throw new InputError(`${name} works on files, not on the run option \`data\`${FIXES[name]}`);
  }
  const [path, heldOut] = [`data[${partition.index}]`, (data as { validation?: unknown } | null)?.validation];
  const training = fromMemory(data, path, params, labels);
  const validation = heldOut === undefined ? undefined : fromMemory(heldOut, `${path}.validation`, params, labels);
  cache.set(data as object, { training, validation });
  return { training, validation };
}
