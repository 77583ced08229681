import { schemaFault } from '#cells';
import { als } from './kinds/als.js';
import { gbt } from './kinds/gbt.js';
import type { Kind } from './kinds/kind.js';
import { kmeans } from './kinds/kmeans.js';
import { linear } from './kinds/linear.js';
import { logistic } from './kinds/logistic.js';
import { pagerank } from './kinds/pagerank.js';
import { lookUp } from './names.js';
import { brokenRule } from './rules.js';

/** Every kind of model, by the name of the job that trains it. */
export const KINDS = { kmeans, logistic, linear, gbt, pagerank, als };

export function kindOf(name: unknown): Kind<object, unknown> | undefined {
  return typeof name === 'string' ? lookUp<Kind<object, unknown>>(KINDS, name) : undefined;
}

/** Says why these are not a model. Whatever passes can be applied safely. */
export function problemOf(name: unknown, result: object, schema?: unknown): string | undefined {
  const kind = kindOf(name);
  if (!kind) return `its kind is ${shown(name)}, and this imru knows ${Object.keys(KINDS).join(', ')}`;
  const fault = 'scorer' in kind && schema !== undefined && schemaFault(schema);
  if (fault) return `"schema" and "features" must describe the same table, but the schema ${fault}`;
  return brokenRule(kind.fields, result) ?? kind.conflict(result, schema);
}

/** A field's value for a message. One of a damaged file may be of any size or depth. */
export function shown(value: unknown): string {
  return typeof value === 'object' ? 'not a single value' : JSON.stringify(value)?.slice(0, 40);
}
