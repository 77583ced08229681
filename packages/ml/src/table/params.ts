import type { TableOptions } from '#data';
import { FLAG, wholeNumber } from '../schema.js';
import type { Rule } from '../schema.js';

/** What every algorithm on tables takes. */
export interface TableParams extends Omit<TableOptions, 'files' | 'labels' | 'schema'> {
  /** Files, folders and globs. Absent when the run has in-memory `data`. */
  file?: string | readonly string[];
  /** Held-out rows, on which each round's model is measured. */
  validate?: string | readonly string[];
}

const isText = (value: unknown) => typeof value === 'string' && value !== '';
const isTexts = (value: unknown) => Array.isArray(value) && value.length > 0 && value.every(isText);
const PATHS: Rule = { expected: 'a path, or a list of them', accepts: (value) => isText(value) || isTexts(value) };
const NAMES: Rule = { expected: 'a list of names', accepts: isTexts };

function oneOf(...values: unknown[]): Rule {
  const expected = `one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
  return { expected, accepts: (value) => values.includes(value) };
}

export const TABLE_RULES: Record<keyof TableParams, Rule> = {
  file: PATHS,
  validate: PATHS,
  format: oneOf('csv', 'tsv', 'libsvm', 'jsonl', 'parquet'),
  columns: NAMES,
  label: { expected: "a column's name", accepts: isText },
  oneHot: NAMES,
  dropMissing: FLAG,
  separator: { expected: 'one character', accepts: isText },
  decimal: oneOf('.', ','),
  headerLine: wholeNumber(0),
  indexBase: oneOf(0, 1),
};
