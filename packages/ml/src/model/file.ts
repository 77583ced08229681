import { readFileSync } from 'node:fs';
import { text as textOf } from 'node:stream/consumers';
import { InputError } from '#api';
import type { Files } from '#api';
import { isS3, openFiles, writeOutput } from '#disk';
import { problemOf } from '#predict/check.js';
import { isModelFile, openModel } from '#predict/model.js';
import type { Model, ModelName, Opened } from '#predict/model.js';
import { headOf } from './format.js';

export type { Model, ModelName };

/** Writes a run's result as a model file, atomically. */
export async function saveModel<Name extends ModelName>(
  path: string,
  { kind, result, schema }: { kind: Name; result: Model<Name>['result']; schema?: object | undefined },
): Promise<void> {
  const problem = problemOf(kind, result, schema);
  if (problem) throw new InputError(`cannot save the model: ${problem}`);
  const fields = Object.entries({ ...headOf(kind, result, schema), ...result });
  const lines = fields.flatMap(([name, value]) =>
    value === undefined ? [] : `  ${JSON.stringify(name)}: ${JSON.stringify(value)}`,
  );
  await writeOutput(path, `{\n${lines.join(',\n')}\n}\n`);
}

/** Reads a model file. With `kind`, it refuses a model of any other, and the types follow. */
export function loadModel<Name extends ModelName = ModelName>(path: string, kind?: Name): Opened<Name> {
  if (isS3(path)) {
    throw new InputError(
      `loadModel cannot wait for ${path}; read it with localContext().files, and pass it to fromJSON`,
    );
  }
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new InputError(`there is no model file ${path}`);
    throw new InputError(`cannot read the model file ${path} (${message})`);
  }
  return parseModel(text, path, kind);
}

/** As `loadModel`, but also from S3. */
export async function fetchModel<Name extends ModelName = ModelName>(
  path: string,
  kind?: Name,
  files: Files = openFiles(),
): Promise<Opened<Name>> {
  return isS3(path) ? parseModel(await textOf(files.read(path)), path, kind) : loadModel(path, kind);
}

export function parseModel<Name extends ModelName = ModelName>(text: string, path: string, kind?: Name): Opened<Name> {
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    // Refused below, as any other file that is no model.
  }
  if (isModelFile(json)) return openModel(json, path, kind);
  throw new InputError(`${path} is not a model file, or is cut short; \`imru train … --out MODEL.json\` writes one`);
}
