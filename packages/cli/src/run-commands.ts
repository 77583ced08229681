import type { Command } from 'commander';
import type { Fields } from '#api/values.js';
import type { ResumeOptions, RunOptions } from '#driver';
import { execute } from './execute.js';
import { addResumeFlags, addRunFlags, addSetFlag } from './flags.js';
import { resumeTraining } from './train/resume.js';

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
  imru run job.ts --fault kill:task=2,at=map,call=10`,
    )
    .action(async (job: string, { set, json, ...options }: RunOptions & { set?: Fields; json?: boolean }) => {
      const { run } = await import('#driver');
      await execute((hooks) => run(job, { ...options, params: set, ...hooks }), { json });
    });
}

export function addResume(program: Command): void {
  addResumeFlags(program.command('resume'))
    .description('take a run on from its last checkpoint, with its stored code and settings')
    .argument('<run>', 'its id, as `imru runs` lists it')
    .option('--out <model.json>', 'save the model of a run of `imru train`, also of one that has succeeded')
    .addHelpText('after', '\nExample:\n  imru resume 20260101-120000-a1b2c3 --evaluators 8')
    .action(async (runId: string, { json, out, ...options }: ResumeOptions & { json?: boolean; out?: string }) => {
      const { resume } = await import('#driver');
      const { formatResult, onSuccess } = await resumeTraining(runId, out);
      await execute((hooks) => resume(runId, { ...options, ...hooks }), { json, formatResult }, onSuccess);
    });
}
