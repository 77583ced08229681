import { HOLD_OUT } from '../hold-out/params.js';
import { names, paths, text, toggle } from '../params.js';
import type { ValuesOf } from '../params.js';
import { FORMAT_PARAMS } from './format-params.js';

const group = 'Choosing the columns:';

/** What every algorithm on tables takes. `file` is absent when the run has in-memory `data`. */
export function tableParams(help: { label: string }) {
  return {
    file: paths({ help: 'CSV, TSV, LIBSVM, JSON or Parquet files, perhaps gzipped; folders; globs' }),
    label: text({ group, as: 'column', help: help.label }),
    columns: names({ group, help: 'the features (default: every column of numbers but the label)' }),
    exclude: names({ group, help: 'columns to leave out of the features' }),
    oneHot: names({ group, help: 'columns of categories; each category becomes a feature' }),
    text: names({ group, help: 'columns whose categories or classes stay as written, such as codes' }),
    dates: names({ group, help: 'columns of dates or timestamps; each gives its time, month, weekday and hour' }),
    weight: text({ group, as: 'column', help: "the column of the rows' weights" }),
    naValues: names({ group, help: 'further words or numbers that mean a missing value' }),
    dropMissing: toggle({ group, help: 'leave out rows that lack a value in a used column' }),
    ...FORMAT_PARAMS,
    ...HOLD_OUT,
  };
}

export type TableParams = ValuesOf<ReturnType<typeof tableParams>>;

/** For the algorithms that need a finite number for every feature. */
export const PREPARING = {
  impute: toggle({ group, help: 'fill a gap with the training mean, and mark it in a feature COLUMN:missing' }),
  standardize: toggle({ group, help: 'scale numbers to a mean of 0 and a variance of 1' }),
};

/** What decides how a table becomes a design. */
export type DesignParams = TableParams & ValuesOf<typeof PREPARING> & { classWeight?: 'balanced' };
