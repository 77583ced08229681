import type { Command } from 'commander';
import { badOption } from '#api/errors.js';
import type { Fields } from '#api/values.js';
import type { ResumeOptions, RunOptions } from '#driver';
import { execute } from './execute.js';
import { RUN_ID_HELP, addResumeFlags, addRunFlags, addSetFlag, toNumber } from './flags.js';
import { absoluteOut } from './out-flag.js';
import { openRun } from './store-commands.js';
import { resumeTraining } from './train/resume.js';

interface ResumeFlags extends Omit<ResumeOptions, 'onEvent'> {
  json?: boolean;
  out?: string;
  csv?: string;
  maxTrials?: number;
  maxFailedTrials?: number;
}

export function addRun(program: Command): void {
  addRunFlags(addSetFlag(program.command('run')))
    .description('run a job')
    .argument('<job>', 'a TypeScript or JavaScript module that exports the job')
    .addHelpText(
      'after',
      `
Examples:
  imru run job.ts
  imru run job.ts --set rate=0.1 --set 'layers=[64,32]' --evaluators 4 --json
  imru run job.ts --run-id nightly --resume
  imru run job.ts --fault kill:task=2,at=map,call=10`,
    )
    .action(async (job: string, { set, json, ...options }: RunOptions & { set?: Fields; json?: boolean }) => {
      const { run } = await import('#driver');
      await execute((hooks) => run(job, { ...options, params: set, ...hooks }), { json });
    });
}

export function addResume(program: Command): void {
  addResumeFlags(program.command('resume'))
    .description('take a run, a sweep or a pipeline on from where it stopped, with its stored settings')
    .argument('<run>', RUN_ID_HELP)
    .option(
      '--out <model.json>',
      "save the model of `imru train` or a sweep's best result (default: where it was first asked for)",
    )
    .option('--csv <file>', "save a sweep's trials")
    .option('--max-trials <n>', 'let a sweep have this many trials in all, also after it has ended', toNumber)
    .option('--max-failed-trials <n>', 'let it go on until this many have failed in all', toNumber)
    .addHelpText('after', '\nExample:\n  imru resume 20260101-120000-a1b2c3 --evaluators 8')
    .action(async (runId: string, flags: ResumeFlags) => {
      const { kind, cwd } = openRun(runId).readRecord();
      if (kind) {
        const { executeWorkflow } = await import('./workflow/execute.js');
        return executeWorkflow(cwd, flags, ({ resume }, options) => resume(runId, options));
      }
      const { json, out, csv, maxTrials, maxFailedTrials, ...options } = flags;
      if ((csv ?? maxTrials ?? maxFailedTrials) !== undefined) {
        throw badOption(`--csv, --max-trials and --max-failed-trials apply to a sweep, and ${runId} is a plain run`);
      }
      const { resumeOn } = await import('#driver/resume.js');
      const sequel = await resumeTraining(runId, out);
      await execute((hooks) => resumeOn(runId, { ...options, ...hooks }, { out: absoluteOut(out) }), { json }, sequel);
    });
}
