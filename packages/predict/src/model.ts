import { InputError } from '#api/errors.js';
import { kindOf, problemOf, shown } from './check.js';
import type { AlsResult, AlsRow } from './kinds/als.js';
import type { GbtResult } from './kinds/gbt.js';
import type { Label, Scorer } from './kinds/kind.js';
import type { KMeansResult } from './kinds/kmeans.js';
import type { LinearResult } from './kinds/linear.js';
import type { LogisticResult } from './kinds/logistic.js';
import type { PageRankResult } from './kinds/pagerank.js';
import type { Name } from './names.js';
import { rowEncoder } from './rows.js';
import type { TableRow } from './rows.js';
import { decide } from './scorer.js';

// Not interfaces: a user's declaration file can spell out an alias that is not exported, but not an interface.
type Loaded<Kind, Result, Row, Prediction> = {
  readonly kind: Kind;
  /** As the run returned it. */
  readonly result: Result;
  /** What the reader decided about the training files, if that was saved. */
  readonly schema: object | undefined;
  /** One prediction for each row. */
  readonly predict: (rows: readonly Row[]) => Prediction[];
};

type Classifier<Classes> = {
  readonly classes: Classes;
  /** For each row the probability of each class, in the order of `classes`. */
  readonly probabilities: (rows: readonly TableRow[]) => number[][];
};

type Models = {
  kmeans: Loaded<'kmeans', KMeansResult, TableRow, number>;
  logistic: Loaded<'logistic', LogisticResult, TableRow, Label> & Classifier<readonly Label[]>;
  linear: Loaded<'linear', LinearResult, TableRow, number>;
  /** Trees that predict numbers have no classes, and refuse to give probabilities. */
  gbt: Loaded<'gbt', GbtResult, TableRow, Label> & Classifier<readonly Label[] | undefined>;
  pagerank: Loaded<'pagerank', PageRankResult, Name, number | undefined>;
  als: Loaded<'als', AlsResult, AlsRow, number>;
};

/** The name of the job that trains a model. */
export type ModelName = keyof Models;

/** A loaded model. Without `Kind` it is any of them, and `kind` tells which. */
export type Model<Kind extends ModelName = ModelName> = Models[Kind];

type AnyKind = Classifier<readonly Label[] | undefined> & {
  readonly predict: (rows: readonly (TableRow | Name)[]) => (Label | undefined)[];
};

/** A model that was opened without naming its kind can be called as it is, or be narrowed by `kind` first. */
export type Opened<Kind extends ModelName> = Model<Kind> & (ModelName extends Kind ? AnyKind : unknown);

type Fields = Readonly<Record<string, unknown>>;

export function isModelFile(json: unknown): json is Fields {
  return typeof json === 'object' && json !== null && 'format' in json && 'kind' in json;
}

/** `source` names the file in messages. */
export function openModel<Kind extends ModelName>(fields: Fields, source: string, wanted?: Kind): Opened<Kind> {
  const { format, kind, schema } = fields;
  if (format !== 1 && format !== 2) {
    throw new InputError(`${source} has format ${shown(format)}, but this imru reads formats 1 and 2; upgrade imru`);
  }
  const problem = problemOf(kind, fields, schema);
  if (problem) throw new InputError(`${source} is not a usable model: ${problem}`);
  if (wanted !== undefined && kind !== wanted) {
    throw new InputError(`${source} holds a ${String(kind)} model, where a ${wanted} model is needed`);
  }
  const found = kindOf(kind)!;
  const names = Object.keys(found.fields).filter((name) => fields[name] !== undefined);
  const result = Object.fromEntries(names.map((name) => [name, fields[name]]));
  const probabilities = () => {
    throw new InputError(`this ${String(kind)} model has no classes, and so no probabilities`);
  };
  const methods =
    'scorer' in found
      ? tableMethods(found.scorer(result, schema))
      : { predict: (rows: unknown) => Array.from(listed(rows), (row, i) => found.predict(result, schema, row, i)) };
  return { kind, result, schema, probabilities, ...methods } as unknown as Opened<Kind>;
}

function tableMethods(scorer: Scorer): object {
  const { classes } = scorer;
  const encode = rowEncoder(scorer.schema);
  const apply = (rows: unknown) => decide(scorer, scorer.score(encode(listed(rows))), (row) => `row ${row}`);
  const predict = (rows: unknown) => apply(rows).predictions;
  if (!classes) return { predict };
  const probabilities = (rows: unknown) => {
    const { predictions, probabilities: all } = apply(rows);
    return predictions.map((_, row) => classes.map((_, k) => all![row * classes.length + k]!));
  };
  return { classes, predict, probabilities };
}

function listed(rows: unknown): readonly unknown[] {
  if (Array.isArray(rows)) return rows;
  throw new InputError('the rows must be an array, even for one row');
}
