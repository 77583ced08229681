import { pipeline } from 'node:stream/promises';
import { InputError } from '#api/errors.js';
import { fetchModel } from '#ml/model/file.js';
import { writeOutput } from '#disk';
import { checkOut } from '../out-flag.js';
import { isOutputError, say } from '../streams.js';
import type { PredictFlags } from './flags.js';
import { namePredictions } from './names.js';
import { tablePredictions } from './tables.js';

export async function predict(path: string, files: string[], flags: PredictFlags): Promise<void> {
  const model = await fetchModel(path);
  const { out } = flags;
  if (out !== undefined) await checkOut(out, [path, files]);
  const looksUp = model.kind === 'als' || model.kind === 'pagerank';
  if (looksUp && flags.explain)
    throw new InputError(`${model.kind} looks up names, so --explain has no columns to weigh`);
  if (!looksUp && flags.columns) throw new InputError('this model finds its columns by name; leave --columns out');
  const logger = { warn: (message: unknown) => say(`warning: ${String(message)}`) };
  const csv = looksUp ? namePredictions(model, files, flags, logger) : tablePredictions(model, files, flags, logger);
  if (out !== undefined) return writeOutput(out, csv);
  await pipeline(csv, process.stdout, { end: false }).catch((error: unknown) => {
    if (!isOutputError(error)) throw error;
  });
}
