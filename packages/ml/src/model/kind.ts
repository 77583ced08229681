import type { PlanContext } from '#api';
import type { Rule } from '../schema.js';

/** What a model file holds beside its format and kind. */
export interface Stored<Result> {
  readonly result: Result;
  /** What the reader decided about the training files. */
  readonly schema?: object | undefined;
}

/** Some lines of `imru predict`'s output. An undefined cell is left empty. */
export type Lines = (string | number | undefined)[][];

export interface Predictions {
  readonly columns: readonly string[];
  readonly batches: AsyncIterable<Lines> | Iterable<Lines>;
}

/** The files to predict on, and the reader's flags that the user gave. */
export interface PredictOptions {
  readonly file: readonly string[];
  readonly [flag: string]: unknown;
}

/** How the result of one algorithm is checked and applied. */
export interface ModelKind<Result, Row, Prediction> {
  /** A rule for each field of the result. It holds JSON values only. */
  readonly fields: Record<keyof Result, Rule>;
  /** Says what is wrong with fields that each pass their rule, such as unequal lengths. */
  conflict?(result: Result, schema: unknown): string | undefined;
  /** Gives `loadModel(path).predict`. */
  predictor(model: Stored<Result>): (rows: readonly Row[]) => Prediction[];
  /** For `imru predict`: one line for each row of the files, in their order. */
  predictFiles(
    model: Stored<Result>,
    options: PredictOptions,
    context: Pick<PlanContext, 'files' | 'logger' | 'partitions' | 'requested'>,
  ): Promise<Predictions>;
}
