// How `imru train` and `imru resume` end a training run.
import { CodedError, InputError } from '#api/errors.js';
import type { Report } from '#api/report.js';
import type { Fields } from '#api/values.js';
import type { RunEvent } from '#driver';
import { decodeValue } from '#engine/codec.js';
import type { Plan } from '#engine/plan.js';
import { saveModel } from '#ml';
import type { Algorithm } from '#ml/descriptor.js';
import { formatHeldOut } from '#ml/metrics/format.js';
import type { Verdict } from '#ml/metrics/verdict.js';
import type { ModelName } from '#ml/model/file.js';
import type { ParamsSchema } from '#ml/params.js';
import { commandLine } from '#store/command-line.js';
import { readLastResult } from '#store/history.js';
import { RunFolder } from '#store/run-folder.js';
import { homeOf } from '#store/run-names.js';
import type { ReportStyle } from '../report.js';
import { say } from '../streams.js';

/** What the end of a run needs of it is gathered as it goes, since its folder may be deleted meanwhile. */
export class TrainingEnd {
  private plan?: Promise<Plan>;
  private lastRound?: { result?: unknown };

  constructor(
    private readonly algorithm: Algorithm,
    private readonly out: string | undefined,
  ) {}

  onEvent(event: RunEvent): void {
    if (event.type === 'round') this.lastRound = event;
    if (event.type !== 'started' || this.out === undefined) return;
    this.plan = new RunFolder(homeOf(), event.runId).readPlan();
    // Its failure counts only if the run succeeds.
    this.plan.catch(() => {});
  }

  /** Saves the model if that is asked for, and gives the summary. */
  async onSuccess(report: Report): Promise<ReportStyle<unknown>> {
    const folder = new RunFolder(homeOf(), report.runId);
    if (this.out !== undefined) await this.save(this.out, folder, report);
    const verdict = this.lastRound ? this.lastRound.result : await readLastResult(folder.file('events.jsonl'));
    const heldOut = formatHeldOut(report.metrics, verdict as Verdict | undefined);
    return { formatResult: (result) => this.algorithm.summarize(result) + heldOut };
  }

  /** With the schema that the run's plan decided. */
  private async save(out: string, folder: RunFolder, { result }: Report): Promise<void> {
    const { inMemory, parts } = await (this.plan ?? folder.readPlan());
    const schema = inMemory ? undefined : (decodeValue(parts[0]!) as { schema?: object }).schema;
    try {
      await saveModel(out, { kind: this.algorithm.job.name as ModelName, result: result as never, schema });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof CodedError) || !folder.exists) throw error;
      const command = commandLine(['resume', folder.runId, '--out', 'FILE'], folder.home);
      throw new CodedError(
        error instanceof CodedError ? error.code : 'BAD_INPUT',
        `${error.message}. The run is stored: \`${command}\` saves its model`,
      );
    }
    say(`saved the model in ${out}`);
  }
}

/** The values of the parameters that name files. */
export function inputsOf({ job }: Algorithm, params: Fields): unknown[] {
  return (job.params as ParamsSchema).inputs.map((name) => params[name]);
}
