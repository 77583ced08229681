import { InputError, defineJob, sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { loadTable, planTable } from '#data';
import type { Table, TablePart } from '#data';
import { allocate } from '../arena.js';
import { mergeCensus } from '../census.js';
import { scratchBytes } from './assign.js';
import { mergeDraws } from './draw.js';
import { KMeansMapper } from './mapper.js';
import type { Answer } from './mapper.js';
import { params } from './params.js';
import type { KMeansParams, Settings } from './params.js';
import { maxCandidates } from './seeding.js';
import { KMeansUpdate } from './update.js';
import type { KMeansResult } from './update.js';

class KMeansLoader implements DataLoader<Table, TablePart, Settings> {
  plan(context: PlanContext<Settings>): Promise<TablePart[]> {
    const { file } = context.params;
    if (file === undefined)
      throw new InputError('k-means needs rows: set the parameter `file`, or the run option `data`');
    return planTable({ ...context.params, files: [file] }, context);
  }

  load({ descriptor }: Partition<TablePart>, context: Context<Settings>): Promise<Table> {
    const scratch = scratchBytes(maxCandidates(context.params.k), descriptor.schema.featureCount);
    return loadTable(descriptor, context, (length) => allocate(length, scratch));
  }
}

const reduce: Reducer<Answer> = { census: mergeCensus, drawn: mergeDraws, assignment: sum };

/** k-means clustering: a k-means|| start, then Lloyd rounds. */
export const kmeans: Job<KMeansParams, KMeansResult> = defineJob({
  module: import.meta.url,
  name: 'kmeans',
  params,
  data: KMeansLoader,
  map: KMeansMapper,
  reduce,
  update: KMeansUpdate,
});
