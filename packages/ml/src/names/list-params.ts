import { InputError } from '#api';
import { number, separator } from '../params.js';
import { wholeNumber } from '../schema.js';

export const READING = 'Reading the files:';

/** What edge lists and ratings share. */
export const LIST_PARAMS = {
  separator: separator({ group: READING, as: 'c', help: 'one character, "tab" or "::" (default: detected)' }),
  headerLine: number(wholeNumber(0), {
    group: READING,
    help: 'the line that names the columns, or 0 for none (default: detected)',
  }),
};

export function filesOf({ file }: { file?: string | readonly string[] }, algorithm: string): string[] {
  if (file === undefined) {
    throw new InputError(`${algorithm} needs rows: set the parameter \`file\`, or the run option \`data\``);
  }
  return [file].flat();
}
