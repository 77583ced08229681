// How `imru train` and `imru resume` end a training run.
import { CodedError, InputError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import type { Fields } from '#api/values.js';
import { decodeValue } from '#engine/codec.js';
import { saveModel } from '#ml';
import type { Algorithm } from '#ml/algorithms.js';
import { formatHeldOut } from '#ml/metrics/format.js';
import type { Verdict } from '#ml/metrics/verdict.js';
import type { ModelName } from '#ml/model/file.js';
import type { ParamsSchema } from '#ml/params.js';
import { readLastResult } from '#store/history.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import type { ReportStyle } from '../report.js';
import { say } from '../streams.js';

/** Saves the model if `out` asks for it, and gives the summary. */
export async function endTraining(
  algorithm: Algorithm,
  out: string | undefined,
  report: Report,
): Promise<ReportStyle<unknown>> {
  const folder = new RunFolder(homeOf(), report.runId);
  if (out !== undefined) await saveRun(out, folder, report);
  const verdict = (await readLastResult(folder.file('events.jsonl'))) as Verdict | undefined;
  return { formatResult: (result) => algorithm.summarize(result) + formatHeldOut(report.metrics, verdict) };
}

/** The values of the parameters that name files. */
export function inputsOf({ job }: Algorithm, params: Fields): unknown[] {
  return (job.params as ParamsSchema).inputs.map((name) => params[name]);
}

/** Saves a finished run's model, with the schema that its plan decided. */
async function saveRun(out: string, folder: RunFolder, { runId, result }: Report): Promise<void> {
  const { inMemory, parts } = await folder.readPlan();
  const schema = inMemory ? undefined : (decodeValue(parts[0]!) as { schema?: object }).schema;
  try {
    await saveModel(out, { kind: folder.readRecord().job as ModelName, result: result as never, schema });
  } catch (error) {
    if (!(error instanceof InputError || error instanceof CodedError)) throw error;
    throw new CodedError(
      error instanceof CodedError ? error.code : 'BAD_INPUT',
      `${error.message}. The run is stored: \`imru resume ${runId} --out FILE\` saves its model`,
    );
  }
  say(`saved the model in ${out}`);
}
