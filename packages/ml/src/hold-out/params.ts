import { paths } from '../params.js';

const group = 'Judging the model on held-out rows:';

export const HOLD_OUT = {
  validate: paths({ group, as: 'file', help: 'the rows of this file' }),
};
