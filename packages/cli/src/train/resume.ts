import { statSync } from 'node:fs';
import { join } from 'node:path';
import { badOption } from '#api/errors.js';
import type { Fields } from '#api/values.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { ifPresent, unreadable } from '#store/files.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import type { Sequel } from '../execute.js';
import { checkOut } from '../out-flag.js';
import { say } from '../streams.js';

/** Lets `imru resume` end a training run as `imru train` would have. */
export async function resumeTraining(runId: string, given: string | undefined): Promise<Sequel<unknown> | undefined> {
  const folder = new RunFolder(homeOf(), runId);
  const refuse = (error: unknown) => Promise.reject(unreadable(folder.path, error));
  const kind = await Promise.resolve(folder).then(storedAlgorithm).catch(refuse);
  const { job, cwd } = folder.readRecord();
  const algorithm = kind && (await import('#ml/algorithms.js')).findAlgorithm(kind);
  if (!algorithm) {
    if (given === undefined) return undefined;
    throw badOption(`--out needs a run of \`imru train\`, and ${runId} ran ${job}; use --json`);
  }
  const { TrainingEnd, inputsOf } = await import('./ending.js');
  const out = given ?? owedOut(folder);
  if (out !== undefined) {
    const { params } = await folder.readPlan().catch(refuse);
    await checkOut(out, inputsOf(algorithm, params as Fields), cwd);
  }
  return new TrainingEnd(algorithm, out);
}

/** The stored --out, unless it has been written since the run succeeded: it may hold a later run's model by now. */
function owedOut(folder: RunFolder): string | undefined {
  const { out } = folder.readRecord();
  if (out === undefined || folder.readOutcome()?.status !== 'succeeded') return out;
  const timeOf = (path: string): number => ifPresent(() => statSync(path).mtimeMs) ?? -Infinity;
  if (timeOf(out) < timeOf(join(folder.path, 'outcome.json'))) return out;
  say(`${out} has been written since the run ended, and stays as it is; --out saves the model again`);
  return undefined;
}
