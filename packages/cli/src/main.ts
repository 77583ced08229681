import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { CodedError } from '#api/errors.js';
import { refuseOtherSystems } from '#driver/systems.js';
import { refusal } from '#engine/failure.js';
import { badOption } from '#engine/plan.js';
import { commandLine } from '#store/command-line.js';
import { addDashboard } from './dashboard.js';
import { addDoctor } from './doctor.js';
import { addCheck } from './check.js';
import { addExport } from './export.js';
import { addPredict } from './predict/command.js';
import { addResume, addRun } from './run-commands.js';
import { addStoreCommands } from './store-commands.js';
import { printReport } from './report.js';
import { exit } from './streams.js';
import { addTrace } from './trace.js';
import { addPipeline, addSweep } from './workflow/commands.js';

const { version, description } = JSON.parse(
  readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'),
) as {
  version: string;
  description: string;
};

const STARTS_EVALUATORS = ['run', 'train', 'evaluate', 'sweep', 'pipeline', 'resume', 'doctor'];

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
  imru train logistic penguins.csv --label species --out model.json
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

// Node would exit without a word.
process.once('beforeExit', () => {
  const stuck = new CodedError('BAD_JOB', "the job's code awaits a promise that nothing is left to settle");
  printReport(refusal('', stuck).report, { json: process.argv.includes('--json') });
});

try {
  if (STARTS_EVALUATORS.includes(process.argv[2]!)) refuseOtherSystems();
  // Their flags come from the algorithms' code, which other commands need not wait for.
  if (process.argv.includes('train')) (await import('./train/command.js')).addAlgorithms(train);
  if (process.argv.includes('evaluate')) (await import('./evaluate.js')).defineEvaluate(evaluate);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help')) {
    process.exitCode = error.exitCode && 2;
  } else {
    const named = program.commands.map((it) => it.name()).filter((name) => name === program.args[0]);
    const help = commandLine([...named, '--help']);
    const cause =
      error instanceof CommanderError ? badOption(`${error.message.replace(/^error: /, '')}\nSee \`${help}\`.`) : error;
    printReport(refusal('', cause).report, { json: process.argv.includes('--json') });
  }
}
// A job's module may have left timers or sockets open.
await exit();
