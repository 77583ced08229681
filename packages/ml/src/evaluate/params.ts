import { defineParams, names, paths, text, toggle } from '../params.js';
import type { Given } from '../params.js';
import { FORMAT_PARAMS } from '../table/format-params.js';

export const params = defineParams({
  model: text({ help: 'a file from `imru train … --out`', required: true }),
  file: paths({ help: 'files, folders and globs; columns are matched by name', required: true }),
  label: text({ as: 'column', help: 'the column of right answers (default: as in training)' }),
  weight: text({ as: 'column', help: "the column of the rows' weights (default: as in training, if it is there)" }),
  columns: names({ as: 'user,item', help: 'for als: the columns of names' }),
  dropMissing: toggle({ help: 'leave out rows that lack a value, instead of failing' }),
  ...FORMAT_PARAMS,
});

/** The parameters of `evaluate`. */
export type EvaluateParams = Given<typeof params>;
