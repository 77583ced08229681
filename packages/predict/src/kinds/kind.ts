import type { TableSchema } from '#cells';
import type { Rows } from '../rows.js';
import type { Rule } from '../rules.js';

/** A class, as the data spells it. */
export type Label = string | number;

/** A model of tables, ready to be applied. */
export interface Scorer {
  /** To read rows with. */
  readonly schema: TableSchema;
  readonly task: 'regress' | 'classify' | 'cluster';
  readonly classes?: readonly Label[] | undefined;
  /** The raw scores of a row: a prediction, one log-odds, a score for each class, or a squared distance for each centre. */
  readonly outputs: number;
  /** Row after row. */
  readonly score: (table: Rows) => Float64Array;
}

/** How the result of one algorithm is checked and applied. It either scores rows of a table, or looks names up. */
export type Kind<Result, Schema = TableSchema> = {
  /** A rule for each field of the result. It holds JSON values only. */
  readonly fields: Record<keyof Result, Rule>;
  /** Says what is wrong with fields that each pass their rule, such as unequal lengths. */
  conflict(result: Result, schema: Schema | undefined): string | undefined;
} & (
  | { scorer(result: Result, schema: Schema | undefined): Scorer }
  | { predict(result: Result, schema: Schema | undefined, row: unknown, index: number): number | undefined }
);
