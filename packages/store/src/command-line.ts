import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { ifPresent } from './files.js';
import { shellQuote } from '#text';

/**
 * An imru command that works when pasted into the shell that started this process.
 * Give `home` with a command that reads or writes the run store.
 */
export function commandLine(words: readonly (string | number)[], home?: string): string {
  const store = home === undefined || isDefaultStore(home) ? [] : [`IMRU_HOME=${asWord(home)}`];
  return [...store, ...[...launcher(), ...words].map(asWord)].join(' ');
}

function asWord(word: string | number): string {
  return /^[\w@%+=:,./-]+$/.test(String(word)) ? String(word) : shellQuote(String(word));
}

/** The default store lies in the working directory, which may have been deleted. */
function isDefaultStore(home: string): boolean {
  return (
    ifPresent(() => resolve(home) === resolve('.imru') && resolve(process.env.IMRU_HOME || home) === home) ?? false
  );
}

/** Judged by the path of the script, since npm's variables are inherited by programs that npm did not start. */
function launcher(): string[] {
  const script = process.argv[1] ?? '';
  if (script.endsWith(join('cli', 'bin', 'imru.js'))) return ['node', script.slice(0, -'.js'.length)];
  if (script.endsWith(join('cli', 'bin', 'imru'))) return ['node', script];
  // npx and npm's scripts put this folder on the PATH only while they run. A program that imports imru has it there too.
  if (basename(script) !== 'imru' || basename(dirname(script)) === '.bin') return ['npx', 'imru'];
  return process.env.PATH?.split(delimiter).includes(dirname(script)) ? ['imru'] : [script];
}
