import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import type { PipelineOptions, SweepOptions } from '#workflow';
import { addResumeFlags, toNumber } from '../flags.js';
import { collect } from '../runtime-flags.js';

type Flags<Options> = Options & { json?: boolean };

const SHARING =
  '--evaluators is what the runs have between them. The other run flags apply to each; --spares is 0 by default.';

export function addSweep(program: Command): void {
  const command = program
    .command('sweep')
    .description("search a job's parameters")
    .argument('<file>', 'the sweep, in YAML or JSON')
    .option('--out <file>', "save the best trial's result, or its model if the job is an algorithm")
    .option('--csv <file>', 'save the trials')
    .option('--seed <s>', "in place of the file's seed of the search", toNumber)
    .option('--partitions <p>', "how many partitions each trial has (default: the job's own)", toNumber)
    .option('--run-id <id>', 'name the sweep');
  addResumeFlags(command)
    .addHelpText(
      'after',
      `
${SHARING}

A file, in which paths are relative to the file:
  job: ./job.ts            # or an algorithm of imru train, such as logistic
  params: { rounds: 50 }   # fixed
  objective: { metric: loss, direction: minimize, goal: 0.01 }
  algorithm: tpe           # grid, random or tpe
  space:
    rate: { min: 1e-4, max: 1, scale: log }
    depth: { min: 2, max: 8, type: int }
    kind: { values: [a, b] }
  maxTrials: 40
  parallelTrials: 3
  maxFailedTrials: 5
  earlyStopping: halving   # or median
  seed: 1`,
    )
    .action(async (file: string, flags: Flags<SweepOptions>) => {
      const [path, { executeWorkflow }] = [resolve(file), await import('./execute.js')];
      await executeWorkflow(dirname(path), flags, ({ sweep }, options) => sweep(path, options));
    });
}

export function addPipeline(program: Command): void {
  const command = program
    .command('pipeline')
    .description('run the steps of a pipeline that have not finished, or whose inputs have changed')
    .argument('<file>', 'the pipeline, in YAML or JSON')
    .option('--restart <step>', 'run this step again, and all that come after it (repeatable)', collect)
    .option('--dry-run', 'say what would run and why, and change nothing')
    .option('--run-id <id>', "name the pipeline (default: from the file's path)");
  addResumeFlags(command)
    .addHelpText(
      'after',
      `
${SHARING}

A file, in which paths are relative to the file:
  maxParallel: 2
  steps:
    prepare: { command: [node, prepare.js], inputs: [raw.csv], outputs: [clean.csv] }
    train:   { job: ./job.ts, params: { file: clean.csv }, inputs: [clean.csv], out: model.json }
    tune:    { sweep: ./sweep.yaml, inputs: [clean.csv], out: best.json }
    notify:  { command: [node, notify.js], needs: [train, tune], retries: 2 }`,
    )
    .action(async (file: string, flags: Flags<PipelineOptions>) => {
      const [path, { executeWorkflow }] = [resolve(file), await import('./execute.js')];
      await executeWorkflow(dirname(path), flags, ({ pipeline }, options) => pipeline(path, options));
    });
}
