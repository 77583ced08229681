import type { Report } from '#api/report.js';
import type { Fields } from '#api/values.js';
import { badOption } from '#engine/plan.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { unreadable } from '#store/files.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { checkOut } from '../out-flag.js';
import type { ReportStyle } from '../report.js';

type Ending = (report: Report) => Promise<ReportStyle<unknown>>;

/** Lets `imru resume` end a training run as `imru train` would have. */
export async function resumeTraining(runId: string, out: string | undefined): Promise<Ending | undefined> {
  const folder = new RunFolder(homeOf(), runId);
  const refuse = (error: unknown) => Promise.reject(unreadable(folder.path, error));
  const kind = await Promise.resolve(folder).then(storedAlgorithm).catch(refuse);
  const { job, cwd } = folder.readRecord();
  const algorithm = kind && (await import('#ml/algorithms.js')).findAlgorithm(kind);
  if (!algorithm) {
    if (out === undefined) return undefined;
    throw badOption(`--out needs a run of \`imru train\`, and ${runId} ran ${job}; use --json`);
  }
  const { endTraining, inputsOf } = await import('./ending.js');
  if (out !== undefined) {
    const { params } = await folder.readPlan().catch(refuse);
    await checkOut(out, inputsOf(algorithm, params as Fields), cwd);
  }
  return (report) => endTraining(algorithm, out, report);
}
