import type { TableSchema } from '#cells';
import type { AlsResult, ModelName, Preparation } from '#predict';
import { preparationOf, schemaFromNames } from '#predict/preparation.js';
import type { Prepared } from '#predict/preparation.js';

interface Head {
  readonly format: 1 | 2;
  readonly kind: ModelName;
  readonly schema: object | undefined;
}

/**
 * The fields that come before the result's. A reader of format 1 ignores the fields that it does not know, so a model
 * has that format only if it predicts the same without them.
 */
export function headOf(kind: ModelName, result: object, schema: object | undefined): Head {
  if (kind === 'pagerank') return { format: 1, kind, schema };
  if (kind === 'als') return { format: (result as AlsResult).userBiases ? 2 : 1, kind, schema };
  if (kind === 'gbt') return { format: 2, kind, schema };

  const { features } = result as Prepared;
  const saved = schema as TableSchema | undefined;
  const preparation = preparationOf(result as Prepared, saved);
  const { columns } = saved ?? schemaFromNames(features);
  if (!isPlain(preparation) || JSON.stringify(columns) !== JSON.stringify(preparation.columns)) {
    return { format: 2, kind, schema };
  }
  // In format 1 each category is a feature of the schema too.
  return {
    format: 1,
    kind,
    schema: saved?.codes ? { ...saved, codes: undefined, featureCount: features.length } : saved,
  };
}

function isPlain({ columns, naValues = [], gaps, scales }: Preparation): boolean {
  const hasMore = (column: object) =>
    Object.entries(column).some(([field, value]) => value !== undefined && field !== 'name' && field !== 'categories');
  return !gaps && !scales && naValues.length === 0 && !columns.some(hasMore);
}
