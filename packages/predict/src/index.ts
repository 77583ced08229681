import { InputError } from '#api/errors.js';
import { isModelFile, openModel } from './model.js';
import type { Model, ModelName, Opened } from './model.js';

export { InputError };
export type { AlsResult, AlsRow } from './kinds/als.js';
export type { GbtResult } from './kinds/gbt.js';
export type { Label } from './kinds/kind.js';
export type { KMeansResult } from './kinds/kmeans.js';
export type { LinearResult } from './kinds/linear.js';
export type { LogisticResult } from './kinds/logistic.js';
export type { PageRankResult } from './kinds/pagerank.js';
export type { Model, ModelName, Opened };
export type { Name } from './names.js';
export type { Preparation, PreparedColumn } from './preparation.js';
export type { TableRow } from './rows.js';
export type { Tree } from './tree.js';

/** Opens a parsed model file. With `kind`, it refuses a model of any other, and the types follow. */
export function fromJSON<Kind extends ModelName = ModelName>(json: unknown, kind?: Kind): Opened<Kind> {
  if (isModelFile(json)) return openModel(json, 'the JSON', kind);
  const fix = typeof json === 'string' ? 'give what JSON.parse makes of its text' : 'one has "format" and "kind"';
  throw new InputError(`this is not a parsed model file; ${fix}`);
}
