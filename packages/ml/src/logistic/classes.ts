import { InputError } from '#api';
import type { Logger } from '#api';
import { listNames } from '../table/features.js';
import type { Label } from '../table/features.js';
import type { ClassCounts } from '../table/profile.js';

const MAX_CLASSES = 1000;
const FEW_ROWS = 20;

export function sortClasses(counts: ClassCounts, rows: number, logger: Logger): Label[] {
  const classes = [...counts.keys()].sort((a, b) => (a < b ? -1 : 1));
  if (classes.some((label) => typeof label !== typeof classes[0])) {
    throw new InputError(`the labels mix numbers and text: ${listNames(classes)}; use one or the other`);
  }
  if (classes.length < 2) {
    throw new InputError(
      `every row has the label ${listNames(classes)}, and logistic needs two classes; check --label`,
    );
  }
  const doubt = `the label has ${classes.length} classes in ${rows} rows; if it is a quantity, train \`linear\``;
  if (classes.length > MAX_CLASSES) throw new InputError(`${doubt}, since logistic takes at most ${MAX_CLASSES}`);
  if (rows > FEW_ROWS && classes.length > rows / 2) logger.warn(doubt);
  return classes;
}
