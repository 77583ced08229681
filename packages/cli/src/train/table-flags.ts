import type { Command } from 'commander';
import { toNumber } from '../flags.js';

export const TABLE_FILES = 'CSV, TSV, LIBSVM, JSON Lines or Parquet files, perhaps gzipped; folders; globs';

/** A repeated flag adds to the list. */
export const toNames = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')];

/** `label` is the help for --label. */
export function addTableFlags(command: Command, label: string): Command {
  command
    .optionsGroup('Choosing the columns:')
    .option('--label <column>', label)
    .option('--columns <a,b>', 'the features (default: every column of numbers but the label)', toNames)
    .option('--one-hot <a,b>', 'columns of categories; each category becomes a feature', toNames)
    .option('--drop-missing', 'leave out rows that lack a value in a used column');
  return addFormatFlags(command);
}

export function addFormatFlags(command: Command): Command {
  return command
    .optionsGroup('Reading the files (default: detected):')
    .option('--format <name>', 'csv, tsv, libsvm, jsonl or parquet')
    .option('--separator <c>', 'one character, or "tab"', (text) => (/^(tab|\\t)$/i.test(text) ? '\t' : text))
    .option('--decimal <mark>', '"." or ","')
    .option('--header-line <n>', 'the line that names the columns, or 0 for none', toNumber)
    .option('--index-base <n>', "LIBSVM's first index, 0 or 1", toNumber)
    .optionsGroup('Options:');
}
