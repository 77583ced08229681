import type { JobDefinition, Reducer, UpdateFunction } from '#api';
import type { TableOptions } from '#data';
import { algorithmJob } from '../algorithm-job.js';
import { mergeMeasures } from '../metrics/index.js';
import { mergeCensus } from './census.js';
import { mergeColumnSurveys } from './in-memory.js';
import { loaderOf } from './loader.js';
import type { TableAnswer } from './mapper.js';
import { mergeMoments } from './moments.js';
import { splitterOf } from './partition.js';
import { mergeCounts } from './profile.js';

type Reducers<Answer> = { [Field in keyof Answer]?: Reducer<Answer[Field]> };

const COMMON: Reducers<TableAnswer> = {
  columns: mergeColumnSurveys,
  census: mergeCensus,
  profile: mergeMoments,
  classCounts: mergeCounts,
  measure: mergeMeasures,
};

/** The job of a `TableMapper` and a `TableUpdate`. `reduce` has the algorithm's own fields. */
export function tableJob<P extends object, Input, Output, U extends UpdateFunction>({
  labels,
  reduce,
  ...rest
}: Omit<JobDefinition<P, Input, Output, U>, 'data' | 'reduce'> & {
  labels: TableOptions['labels'];
  reduce: Reducers<Output>;
}): ReturnType<typeof algorithmJob<P, Input, Output, U>> {
  const definition = { ...rest, balance: true, data: loaderOf(labels), reduce: { ...COMMON, ...reduce } };
  return algorithmJob(definition as unknown as JobDefinition<P, Input, Output, U>, splitterOf(labels));
}
