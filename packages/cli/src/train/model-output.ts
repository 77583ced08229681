import { InputError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import { decodeValue } from '#engine/codec.js';
import type { ModelName } from '#ml/model/file.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { say } from '../streams.js';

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
