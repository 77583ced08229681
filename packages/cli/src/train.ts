import type { Command } from 'commander';
import type { RunOptions } from '#driver';
import type { KMeansParams } from '#ml';
import { formatCenters } from './centers-table.js';
import { execute } from './execute.js';
import { addRunFlags, toNumber } from './flags.js';

type Flags = Omit<RunOptions, 'params'> & KMeansParams & { json?: boolean };

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train a model on a file')
    .command('kmeans')
    .description('cluster the rows of a table')
    .argument('<file>', 'a CSV or TSV file')
    .requiredOption('--k <k>', 'how many clusters', toNumber)
    .option('--restarts <n>', 'keep the best of N starts (default: 1)', toNumber)
    .option('--max-rounds <n>', 'the most Lloyd rounds of one start (default: 300)', toNumber)
    .option(
      '--tol <t>',
      "stop when the centres move less than this share of the data's variance (default: 1e-4)",
      toNumber,
    );
  addRunFlags(addTableFlags(command))
    .addHelpText(
      'after',
      `
Examples:
  imru train kmeans points.csv --k 5
  imru train kmeans places.csv --k 8 --columns latitude,longitude --restarts 10 --json`,
    )
    .action(async (file: string, { json, k, restarts, maxRounds, tol, ...flags }: Flags) => {
      const { columns, dropMissing, separator, decimal, headerLine, ...options } = flags;
      const params = { file, k, restarts, maxRounds, tol, columns, dropMissing, separator, decimal, headerLine };
      const [{ run }, { kmeans }] = await Promise.all([import('#driver'), import('#ml')]);
      await execute((hooks) => run(kmeans, { ...options, params, ...hooks }), { json, formatResult: formatCenters });
    });
}

function addTableFlags(command: Command): Command {
  return command
    .optionsGroup('Reading the file:')
    .option('--columns <a,b>', 'the columns to use (default: every column of numbers)', (text) => text.split(','))
    .option('--drop-missing', 'leave out rows that lack a number in a used column')
    .option('--separator <c>', 'one character, or "tab" (default: detected)', (text) =>
      /^(tab|\\t)$/i.test(text) ? '\t' : text,
    )
    .option('--decimal <mark>', '"." or "," (default: detected)')
    .option('--header-line <n>', 'the line that names the columns, or 0 for none (default: detected)', toNumber)
    .optionsGroup('Options:');
}
