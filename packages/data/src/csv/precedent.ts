import type { TableSchema } from '../table.js';

/** What the model's table, or else the first file, was like. It settles what a later file leaves open. */
export interface Precedent {
  readonly separator?: string;
  readonly decimal?: '.' | ',';
  /** Whether a file with no header deserves a notice. */
  readonly header: boolean;
  /** A row with all these names is the header. */
  readonly needed: readonly string[];
  /** What the columns of a file with no header may be, the likeliest first. */
  readonly orders: readonly (readonly string[])[];
}

export function precedentOf({ csv, columns, label }: TableSchema): Precedent {
  const needed = columns.map(({ name }) => name);
  const orders = csv ? [csv.names, csv.names.filter((name) => name !== label?.name), needed] : [needed];
  return { ...csv, header: true, needed, orders };
}
