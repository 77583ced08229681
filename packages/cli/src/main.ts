import { CommanderError } from 'commander';
import { CodedError, badOption } from '#api/errors.js';
import { refuseOtherSystems } from '#driver/systems.js';
import { refusal } from '#engine/failure.js';
import { commandLine } from '#store/command-line.js';
import { createProgram } from './program.js';
import { printReport } from './report.js';
import { exit } from './streams.js';

const STARTS_EVALUATORS = ['run', 'train', 'evaluate', 'sweep', 'pipeline', 'resume', 'doctor'];

const program = await createProgram(process.argv);

// Node would exit without a word.
process.once('beforeExit', () => {
  const stuck = new CodedError('BAD_JOB', "the job's code awaits a promise that nothing is left to settle");
  printReport(refusal('', stuck).report, { json: process.argv.includes('--json') });
});

try {
  if (STARTS_EVALUATORS.includes(process.argv[2]!)) refuseOtherSystems();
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
