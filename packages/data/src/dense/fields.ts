import { InputError } from '#api';
import { CellReader, truthOf } from '#cells';
import type { CellRule, TableSchema, Verdict } from '#cells';
import type { Binding } from '../sink.js';
import type { TableOptions } from '../table.js';
import type { Reading } from '../table-writer.js';

/** A column that is read. The features come first, then any label, any weight and the kept columns. */
export interface Field extends CellRule {
  readonly role: 'feature' | 'label' | 'weight' | 'kept' | 'unused';
  /** What the scan is to find out: its categories, or also whether it has categories, numbers or dates. */
  readonly learn?: 'categories' | 'type';
  /** Its first cells are mostly numbers. */
  readonly likelyNumbers?: boolean;
}

export function fieldsOf(reading: Pick<Reading, 'schema' | 'labelled' | 'weight' | 'keep' | 'unused'>): Field[] {
  const { schema, labelled, weight, keep, unused = [] } = reading;
  const fields = schema.columns.map((column): Field => ({ ...column, role: 'feature' }));
  for (const position of unused) fields.splice(position, 0, { name: '', role: 'unused' });
  if (labelled) fields.push({ ...schema.label!, categories: schema.label!.classes, role: 'label' });
  if (weight !== undefined) fields.push({ name: weight, role: 'weight' });
  return [...fields, ...keep.map((name): Field => ({ name, role: 'kept' }))];
}

export type Rules = Pick<TableSchema, 'format' | 'naValues' | 'gaps'>;

/** Reads the cells of one field, and knows which of them leave a row unusable. */
export class FieldReader extends CellReader {
  readonly role: Field['role'];
  readonly mayBeMissing: boolean;

  constructor(
    readonly field: Field,
    private readonly position: number,
    rules: Rules,
  ) {
    super(field.learn ? { ...field, categories: [] } : field, rules);
    this.role = field.role;
    this.mayBeMissing = rules.gaps === true && field.role === 'feature';
  }

  /** A column's cell, as a row would have it. */
  cellIn(column: ArrayLike<unknown>, row: number): unknown {
    return this.rule.date && column instanceof Float64Array ? new Date(1000 * column[row]!) : column[row];
  }

  /** As `read`, but a gap that is allowed counts as read. */
  take(cell: unknown, binding: Binding, into: Float64Array, at: number): Verdict {
    const truth = binding.truths?.includes(this.position) && !this.rule.categories ? truthOf(String(cell)) : undefined;
    const verdict = this.read(truth ?? cell, binding, into, at);
    return verdict === 'missing' && this.mayBeMissing ? 'read' : verdict;
  }
}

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
