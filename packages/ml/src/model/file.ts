import { readFileSync } from 'node:fs';
import { InputError } from '#api';
import type { Rule } from '../schema.js';
import type { ModelKind } from './kind.js';
import { KINDS } from './kinds.js';
import { writeOutput } from './output-file.js';

const FORMAT = 1;

type Kinds = typeof KINDS;

/** The name of the job that trains a model. */
export type ModelName = keyof Kinds;

/** A loaded model. Without `Name` it is any of them, and `kind` tells which. */
export type Model<Name extends ModelName = ModelName> = {
  [N in Name]: Kinds[N] extends ModelKind<infer Result, infer Row, infer Prediction>
    ? {
        readonly kind: N;
        /** As the run returned it. */
        readonly result: Result;
        /** What the reader decided about the training files, if that was saved. */
        readonly schema: object | undefined;
        /** One prediction for each row. */
        readonly predict: (rows: readonly Row[]) => Prediction[];
      }
    : never;
}[Name];

type Fields = Record<string, unknown>;

export function kindOf(name: unknown): ModelKind<object, never, unknown> | undefined {
  return Object.entries(KINDS).find(([known]) => known === name)?.[1];
}

/** Writes a run's result as a model file, atomically. */
export async function saveModel<Name extends ModelName>(
  path: string,
  model: { kind: Name; result: Model<Name>['result']; schema?: object | undefined },
): Promise<void> {
  const { kind, result, schema } = model as { kind: Name; result: Fields; schema?: object };
  const fields = Object.entries({ format: FORMAT, kind, schema, ...result }).filter(([, value]) => value !== undefined);
  const problem = findProblem(Object.fromEntries(fields));
  if (problem) throw new InputError(`cannot save the model: ${problem}`);
  const lines = fields.map(([name, value]) => `  ${JSON.stringify(name)}: ${JSON.stringify(value)}`);
  await writeOutput(path, `{\n${lines.join(',\n')}\n}\n`);
}

/** Reads a model file. With `kind`, it refuses a model of any other, and the types follow. */
export function loadModel<Name extends ModelName = ModelName>(path: string, kind?: Name): Model<Name> {
  const fields = readFields(path);
  if (fields.format !== FORMAT) {
    const found = JSON.stringify(fields.format);
    throw new InputError(`${path} has format ${found}, but this imru reads format ${FORMAT}; upgrade imru`);
  }
  const problem = findProblem(fields);
  if (problem) throw new InputError(`${path} is not a usable model: ${problem}`);
  if (kind !== undefined && fields.kind !== kind) {
    throw new InputError(`${path} holds a ${String(fields.kind)} model, where a ${kind} model is needed`);
  }
  const found = kindOf(fields.kind)!;
  const names = Object.keys(found.fields).filter((name) => fields[name] !== undefined);
  const stored = {
    result: Object.fromEntries(names.map((name) => [name, fields[name]])),
    schema: fields.schema as object,
  };
  return { kind: fields.kind, ...stored, predict: found.predictor(stored) } as unknown as Model<Name>;
}

function readFields(path: string): Fields {
  let fields: unknown;
  try {
    fields = JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new InputError(`there is no model file ${path}`);
    if (code) throw new InputError(`cannot read the model file ${path} (${message})`);
  }
  if (typeof fields === 'object' && fields !== null && 'format' in fields && 'kind' in fields) return fields;
  throw new InputError(`${path} is not a model file, or is cut short; \`imru train … --out MODEL.json\` writes one`);
}

function findProblem(fields: Fields): string | undefined {
  const kind = kindOf(fields.kind);
  if (!kind) return `its kind is ${JSON.stringify(fields.kind)}, and this imru knows ${Object.keys(KINDS).join(', ')}`;
  const wrong = Object.entries<Rule>(kind.fields).find(([name, { accepts }]) => !accepts(fields[name]));
  return wrong ? `"${wrong[0]}" must be ${wrong[1].expected}` : kind.conflict?.(fields, fields.schema);
}
