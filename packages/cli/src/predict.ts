import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { Fields } from '#api/values.js';
import { localFiles } from '#engine/local-files.js';
import { hasCode } from '#store/files.js';
import { checkOut } from './out-flag.js';
import { say } from './streams.js';
import { addFormatFlags, toNames } from './train/table-flags.js';

export function addPredict(program: Command): void {
  const command = program
    .command('predict')
    .description('apply a saved model, and write one line of CSV for each row')
    .argument('<model>', 'a file from `imru train … --out`')
    .argument('<data...>', 'files, folders and globs; columns are matched by name')
    .option('--out <file>', 'write here, not to standard output')
    .option('--columns <a,b>', 'for pagerank and als: the vertex column, or the user and item columns', toNames)
    .option('--drop-missing', 'give a row that lacks a value an empty prediction, instead of failing');
  addFormatFlags(command)
    .addHelpText('after', '\nExample:\n  imru predict model.json new-rows.csv --out predictions.csv')
    .action(predict);
}

async function predict(path: string, file: string[], { out, ...flags }: Fields & { out?: string }): Promise<void> {
  const [{ loadModel }, { KINDS }, { writeOutput }, { createEventLogger }, { toCsv }] = await Promise.all([
    import('#ml/model/file.js'),
    import('#ml/model/kinds.js'),
    import('#ml/model/output-file.js'),
    import('#engine/logging.js'),
    import('./predictions-csv.js'),
  ]);
  const model = loadModel(path);
  if (out !== undefined) await checkOut(out, [path, file]);
  const logger = createEventLogger(({ level, message }) => say(level === 'warn' ? `warning: ${message}` : message));
  const context = { partitions: 1, requested: false, logger, files: localFiles };
  const text = toCsv(await KINDS[model.kind as 'als'].predictFiles(model as never, { ...flags, file }, context));
  if (out !== undefined) return writeOutput(out, text);
  await pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
    // A reader such as `head` has seen enough.
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}
