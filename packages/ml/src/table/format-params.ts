import { choice, number, separator } from '../params.js';
import { wholeNumber } from '../schema.js';

const group = 'Reading the files (default: detected):';

export const FORMAT_PARAMS = {
  format: choice(['csv', 'tsv', 'libsvm', 'jsonl', 'parquet'], {
    group,
    as: 'name',
    help: 'csv, tsv, libsvm, jsonl (any JSON) or parquet',
  }),
  separator: separator({ group, as: 'c', help: 'one character, "tab" or "::"; a space stands for any run of blanks' }),
  decimal: choice(['.', ','], { group, as: 'mark', help: '"." or ","' }),
  headerLine: number(wholeNumber(0), {
    group,
    help: 'the line that names the columns, or 0 for none; lines above it are skipped',
  }),
  indexBase: choice([0, 1], { group, help: "LIBSVM's first index, 0 or 1" }),
};
