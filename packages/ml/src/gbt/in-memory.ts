import type { Logger, MapContext } from '#api';
import { schemaOfSurvey, surveyRows, tableOfRows } from '#data';
import type { RowSurvey, TableSchema } from '#data';
import { BinnedBuilder } from './binned.js';
import type { Binned } from './binned.js';
import type { Settings } from './params.js';
import type { Answer, Decided } from './protocol.js';
import { checkClasses, initScorer, readingLike, readingOf } from './reading.js';
import { Sampler } from './sample.js';
import type { Sample } from './sample.js';

type Context = MapContext<unknown, Settings>;

export function surveyOfMemory({ data, params }: Context): Answer {
  const survey = surveyRows(data as object[], readingOf(params));
  return { survey, rows: [survey.count] };
}

export function schemaOfMemory(survey: RowSurvey | undefined, params: Settings, logger: Logger): TableSchema {
  const schema = schemaOfSurvey(survey!, readingOf(params), logger);
  checkClasses(schema);
  return schema;
}

export function sampleMemory(
  { data, params, partition }: Context,
  { schema, positions, firstRows }: { schema: TableSchema; positions: Float64Array; firstRows: number[] },
): Sample {
  const sampler = new Sampler(positions);
  sampler.add(tableOfRows(data as object[], readingLike(schema, params)), firstRows[partition.index]);
  return sampler.finish();
}

export function binMemory({ data, params }: Context, { schema, binning }: Decided): Binned {
  const table = tableOfRows(data as object[], readingLike(schema, params));
  const builder = new BinnedBuilder(schema, binning, table.rows, initScorer(params));
  builder.add(table);
  return builder.finish();
}
