import { InputError } from '#api';
import type { GraphOptions } from '#data';
import { TEXT, listOf, wholeNumber } from '../schema.js';
import type { Rule } from '../schema.js';

export interface ListParams extends Pick<GraphOptions, 'columns' | 'separator' | 'headerLine'> {
  /** Files, folders or globs. Absent when the run has in-memory `data`. */
  file?: string | readonly string[];
}

export const PATHS: Rule = {
  expected: 'a path, or a list of paths',
  accepts: (value) => [value].flat().length > 0 && [value].flat().every((path) => TEXT.accepts(path) && path !== ''),
};

export const LIST_RULES: Record<keyof ListParams, Rule> = {
  file: PATHS,
  columns: listOf(TEXT),
  separator: TEXT,
  headerLine: wholeNumber(0),
};

export function filesOf({ file }: ListParams, algorithm: string): string[] {
  if (file === undefined) {
    throw new InputError(`${algorithm} needs rows: set the parameter \`file\`, or the run option \`data\``);
  }
  return [file].flat();
}
