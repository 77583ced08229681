import type { TableOptions } from '#data';
import { wholeNumber } from './schema.js';
import type { Rule } from './schema.js';

/** What every algorithm on tables takes. `file` is absent when the run has in-memory `data`. */
export type TableParams = Pick<TableOptions, 'columns' | 'dropMissing' | 'separator' | 'decimal' | 'headerLine'> & {
  file?: string;
};

const isText = (value: unknown) => typeof value === 'string' && value !== '';

export const TABLE_RULES: Record<keyof TableParams, Rule> = {
  file: { expected: 'a path', accepts: isText },
  columns: {
    expected: 'a list of names',
    accepts: (value) => Array.isArray(value) && value.length > 0 && value.every(isText),
  },
  dropMissing: { expected: 'true or false', accepts: (value) => typeof value === 'boolean' },
  separator: { expected: 'one character', accepts: isText },
  decimal: { expected: '"." or ","', accepts: (value) => value === '.' || value === ',' },
  headerLine: wholeNumber(0),
};
