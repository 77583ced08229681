import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { addDashboard } from './dashboard.js';
import { addDoctor } from './doctor.js';
import { addCheck } from './check.js';
import { addExport } from './export.js';
import { addPredict } from './predict/command.js';
import { addResume, addRun } from './run-commands.js';
import { addStoreCommands } from './store-commands.js';
import { addTrace } from './trace.js';
import { addPipeline, addSweep } from './workflow/commands.js';

const { version, description } = JSON.parse(
  readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'),
) as {
  version: string;
  description: string;
};

/** Every command. Those whose flags are slow to load get them only if `words`, the command line, names them. */
export async function createProgram(words: readonly string[]): Promise<Command> {
  const program = new Command('imru')
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText(
      'after',
      `
Examples:
  imru run job.ts --set rate=0.1 --evaluators 4
  imru train kmeans points.csv --k 5 --columns x,y
  imru train gbt penguins.csv --label species --out model.json
  imru evaluate model.json held-out.csv
  imru predict model.json new-penguins.csv
  imru sweep sweep.yaml --csv trials.csv
  imru pipeline pipeline.yaml --dry-run
  imru resume 20260101-120000-a1b2c3

Exit codes: 0 succeeded, 1 failed, 2 bad usage or input, 130 cancelled.`,
    );
  addRun(program);
  const train = program.command('train').description('train a model on your files');
  const evaluate = program.command('evaluate').description('judge a saved model on rows with right answers');
  addPredict(program);
  addExport(program);
  addSweep(program);
  addPipeline(program);
  addCheck(program);
  addResume(program);
  addStoreCommands(program);
  addDashboard(program);
  addTrace(program);
  addDoctor(program);
  // Their flags come from the algorithms' code, which other commands need not wait for.
  if (words.includes('train')) (await import('./train/command.js')).addAlgorithms(train);
  if (words.includes('evaluate')) (await import('./evaluate.js')).defineEvaluate(evaluate);
  return program;
}
