import { createHash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { InputError, concat, defineJob, done, next, sum } from '#api';
import type { Context, DataLoader, Job, MapContext, Partition, PlanContext, Reducer, UpdateContext } from '#api';
import { explainDropped } from '#data';
import type { RatingsPart, TablePart } from '#data';
import type { Model } from '#predict';
import { scorerOf } from '#predict/scorer.js';
import { mergeMeasures, verdictOf } from '../metrics/index.js';
import type { Verdict } from '../metrics/index.js';
import { fetchModel, parseModel } from '../model/file.js';
import type { Label } from '../table/features.js';
import { ownModule } from '../own-module.js';
import { params } from './params.js';
import type { EvaluateParams } from './params.js';
import { planRatingsParts, scoreRatingsPart } from './ratings.js';
import type { Scored } from './scored.js';
import { planTableParts, scoreTablePart } from './tables.js';

/** A model's metrics, beside those of a baseline. */
export type EvaluateResult = Omit<Verdict, 'loss' | 'folds' | 'rocs' | 'sample'>;

/** Evaluators read the model from its file, since a copy in each descriptor would be too much for a large one. */
interface Part {
  readonly rows: TablePart | RatingsPart;
  readonly modelHash: string;
}

interface Answer extends Scored {
  classes?: readonly Label[] | undefined;
}

const hashOf = ({ kind, result, schema }: Model): string =>
  createHash('sha256')
    .update(JSON.stringify([kind, result, schema]))
    .digest('hex');

/** A partition's data is only its scores' measure, so the table need not fit in memory. */
class ScoringLoader implements DataLoader<Answer, Part, EvaluateParams> {
  async plan(context: PlanContext<EvaluateParams>): Promise<Part[]> {
    const model = await fetchModel(context.params.model, undefined, context.files);
    if (model.kind === 'pagerank') throw new InputError('PageRank predicts nothing that rows could test');
    const parts = await (model.kind === 'als'
      ? planRatingsParts(model, context)
      : planTableParts(scorerOf(model), context));
    const modelHash = hashOf(model);
    return parts.map((rows) => ({ rows, modelHash }));
  }

  async load({ descriptor: { rows, modelHash } }: Partition<Part>, context: Context<EvaluateParams>): Promise<Answer> {
    const path = context.params.model;
    const model = parseModel(await text(context.files.read(path)), path);
    if (hashOf(model) !== modelHash) throw new InputError(`${path} has changed since the run began; start a new run`);
    if (model.kind === 'als') return scoreRatingsPart(model.result, rows as RatingsPart, context);
    const scorer = scorerOf(model);
    return { ...(await scoreTablePart(scorer, rows as TablePart, context)), classes: scorer.classes };
  }
}

class Forwarder {
  map(_: null, { data }: MapContext<Answer>): Answer {
    return data;
  }
}

class Judge {
  initialize() {
    return next(null);
  }

  update({ measure, distances, counts, droppedBy, classes }: Answer, { logger }: UpdateContext) {
    const { rows, dropped, strangers } = counts;
    if (dropped > 0) {
      const columns = droppedBy.length > 0 ? `: ${explainDropped(droppedBy)}` : '';
      logger.warn(`dropped ${dropped} of ${rows + dropped} rows that lack a value${columns}`);
    }
    if (rows === 0) throw new InputError(`the data has no ${dropped > 0 ? 'usable ' : ''}rows`);
    if (strangers === rows) throw new InputError("no row has a user and an item of the model's; check --columns");
    if (strangers > 0) logger.warn(`${strangers} of ${rows} rows have a user or an item that the model lacks`);
    const { loss, rocs, sample, ...result } = measure ? verdictOf(measure, classes) : judgeClusters(rows, distances!);
    return done<EvaluateResult>(result, { metrics: result.metrics });
  }
}

function judgeClusters(rows: number, { weight, inertia }: NonNullable<Scored['distances']>): Verdict {
  return { rows, loss: inertia / weight, metrics: { loss: inertia / weight, inertia } };
}

const reduce: Reducer<Answer> = {
  measure: mergeMeasures,
  distances: sum,
  counts: sum,
  droppedBy: concat,
  classes: (left: readonly Label[]) => left,
};

/** The metrics of a saved model on rows with right answers. */
export const evaluate: Job<EvaluateParams, EvaluateResult> = defineJob({
  module: ownModule(import.meta.url),
  name: 'evaluate',
  params,
  data: ScoringLoader,
  map: Forwarder,
  reduce,
  update: Judge,
});
