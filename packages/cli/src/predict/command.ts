import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { addFormatFlags, toNames } from '../train/table-flags.js';
import type { PredictFlags } from './flags.js';

const MAX_THREADS = 256;

export function addPredict(program: Command): void {
  const command = program
    .command('predict')
    .description('apply a saved model, and write one line of CSV for each row')
    .argument('<model>', 'a file from `imru train … --out`')
    .argument('<data...>', 'files, folders and globs; columns are matched by name')
    .option('--out <file>', 'write here, not to standard output')
    .option('--keep <a,b>', 'copy these columns, as written, in front of the predictions', toNames)
    .option('--explain', "add the base value, and each column's contribution to the raw score")
    .option('--raw-text', 'put no apostrophe before text that a spreadsheet would run as a formula')
    .option('--columns <a,b>', 'for pagerank and als: the vertex column, or the user and item columns', toNames)
    .option('--drop-missing', 'give a row that lacks a value an empty prediction, instead of failing')
    .option(
      '--threads <n>',
      `how many score a table, up to ${MAX_THREADS} (default: the cores, if it is over 4 MB)`,
      toThreads,
    );
  addFormatFlags(command)
    .addHelpText('after', '\nExample:\n  imru predict model.json new-rows.csv --keep id --out predictions.csv')
    .action(async (path: string, files: string[], flags: PredictFlags) =>
      (await import('./predict.js')).predict(path, files, flags),
    );
}

function toThreads(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_THREADS) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_THREADS}.`);
}
