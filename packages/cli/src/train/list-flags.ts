import type { Command } from 'commander';
import { toNumber } from '../flags.js';

/** What edge lists and ratings share. `addOwn` adds to the same group of the help. */
export function addListFlags(command: Command, addOwn: (command: Command) => void): void {
  addOwn(command.optionsGroup('Reading the files:'));
  command
    .option('--separator <c>', 'one character, "tab" or "::" (default: detected)', (text) =>
      /^(tab|\\t)$/i.test(text) ? '\t' : text,
    )
    .option('--header-line <n>', 'the line that names the columns, or 0 for none (default: detected)', toNumber)
    .optionsGroup('Options:');
}
