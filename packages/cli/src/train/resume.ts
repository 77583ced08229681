import type { Report } from '#api/report.js';
import type { Fields } from '#api/values.js';
import { badOption } from '#engine/plan.js';
import { storedAlgorithm } from '#store/algorithm.js';
import { unreadable } from '#store/files.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import { checkOut } from '../out-flag.js';
import type { ReportStyle } from '../report.js';
import { ALGORITHMS } from './algorithms.js';
import { saveRun } from './model-output.js';
import { formatHeldOut } from './summary.js';

interface Ending {
  formatResult?: ReportStyle<unknown>['formatResult'];
  onSuccess?: (report: Report) => Promise<void>;
}

/** Lets `imru resume` end a training run as `imru train` would have. */
export async function resumeTraining(runId: string, out: string | undefined): Promise<Ending> {
  const folder = new RunFolder(homeOf(), runId);
  const refuse = (error: unknown) => Promise.reject(unreadable(folder.path, error));
  const { job, cwd } = await Promise.resolve()
    .then(() => folder.readRecord())
    .catch(refuse);
  const kind = storedAlgorithm(folder);
  const algorithm = ALGORITHMS.find(({ name }) => name === kind);
  const formatResult: Ending['formatResult'] =
    algorithm && ((result, metrics) => algorithm.summarize(result) + formatHeldOut(metrics));
  if (out === undefined) return { formatResult };
  if (!algorithm) throw badOption(`--out needs a run of \`imru train\`, and ${runId} ran ${job}; use --json`);
  const { file, validate } = (await folder.readPlan().catch(refuse)).params as Fields;
  await checkOut(out, [file, validate], cwd);
  return { formatResult, onSuccess: (report) => saveRun(out, report) };
}
