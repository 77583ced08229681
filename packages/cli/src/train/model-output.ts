import { resolve } from 'node:path';
import { InputError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import { decodeValue } from '#engine/codec.js';
import type { ModelName } from '#ml/model/file.js';
import { RunFolder, homeOf } from '#store/run-folder.js';
import { say } from '../streams.js';

/** Before a run starts. Each of `inputs` is a path, a list of them, or absent. */
export async function checkModelPath(out: string, inputs: readonly unknown[], cwd = '.'): Promise<void> {
  const { checkOutput } = await import('#ml/model/output-file.js');
  const paths = inputs.flat().filter((input) => typeof input === 'string');
  await checkOutput(
    out,
    paths.map((path) => resolve(cwd, path)),
  );
}

/** Saves a finished run's model, with the schema that its plan decided. */
export async function saveRun(out: string, { runId, result }: Report): Promise<void> {
  const { saveModel } = await import('#ml');
  const folder = new RunFolder(homeOf(), runId);
  const { inMemory, parts } = await folder.readPlan();
  const schema = inMemory ? undefined : (decodeValue(parts[0]!) as { schema?: object }).schema;
  try {
    await saveModel(out, { kind: folder.readRecord().job as ModelName, result: result as never, schema });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}. The run is stored: \`imru resume ${runId} --out FILE\` saves its model`);
  }
  say(`saved the model in ${out}`);
}
