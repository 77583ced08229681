import type { Command } from 'commander';
import { toNumber } from '../flags.js';

export const TABLE_FILES = 'a CSV or TSV file';

export function addTableFlags(command: Command): Command {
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
