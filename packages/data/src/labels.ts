import { InputError } from '#api';
import type { TableOptions } from './table.js';

/** How labels are to be read, if at all. */
export function labelKind({ label, labels, schema }: Omit<TableOptions, 'files'>): TableOptions['labels'] {
  if (label === undefined && labels === undefined) return undefined;
  if (!schema) return labels ?? 'numbers';
  const stored = schema.label && (schema.label.classes ? 'classes' : 'numbers');
  if (!stored || (labels && labels !== 'auto' && labels !== stored)) {
    throw new InputError(`the model's table had ${stored ? `${stored}, not ${labels!}, as its` : 'no'} labels`);
  }
  return stored;
}
