import { sum } from '#api';
import type { Context, DataLoader, Job, Partition, PlanContext, Reducer } from '#api';
import { loadGraph, planGraph } from '#data';
import type { Graph, GraphPart } from '#data';
import { algorithmJob } from '../algorithm-job.js';
import { filesOf } from '../names/list-params.js';
import { mergeTallies } from '../names/tally.js';
import { PageRankMapper } from './mapper.js';
import type { Answer } from './mapper.js';
import { params } from './params.js';
import type { PageRankParams, Settings } from './params.js';
import { PageRankUpdate } from './update.js';
import type { PageRankResult } from './update.js';

class GraphLoader implements DataLoader<Graph, GraphPart, Settings> {
  plan(context: PlanContext<Settings>): Promise<GraphPart[]> {
    return planGraph({ ...context.params, files: filesOf(context.params, 'PageRank') }, context);
  }

  key({ descriptor }: Partition<GraphPart>): unknown {
    return descriptor;
  }

  load({ descriptor }: Partition<GraphPart>, context: Context<Settings>): Promise<Graph> {
    return loadGraph(descriptor, context);
  }
}

const reduce: Reducer<Answer> = { size: sum, census: mergeTallies, received: sum };

/** PageRank as LDBC Graphalytics defines it. */
export const pagerank: Job<PageRankParams, PageRankResult> = algorithmJob({
  module: import.meta.url,
  name: 'pagerank',
  params,
  balance: true,
  data: GraphLoader,
  map: PageRankMapper,
  reduce,
  update: PageRankUpdate,
});
