import type { MapContext, MapFunction } from '#api';
import type { TableOptions, TableSchema } from '#data';
import type { Measure } from '../metrics/index.js';
import { censusOf } from './census.js';
import type { Census } from './census.js';
import type { Designs } from './design.js';
import { designOf } from './encode.js';
import { shapeOf } from './features.js';
import { measureHeldOut } from './held-out.js';
import type { LinearModel } from './held-out.js';
import type { ColumnSurvey } from './in-memory.js';
import { Layout } from './layout.js';
import type { Moments } from './moments.js';
import type { DesignParams } from './params.js';
import { isInMemory, selectionsOf, surveyColumns } from './partition.js';
import type { Selections } from './partition.js';
import { balancedWeights, countClasses, profileOf } from './profile.js';
import type { ClassCounts } from './profile.js';

/** What all partitions have to agree on before they can make designs. Every request has it, so a mapper can start anew. */
export interface Recipe {
  /** Of rows in memory, if their columns need a survey. It is JSON, which is cheap to copy in every round. */
  schema?: string;
  profile?: Moments | undefined;
  classCounts?: ClassCounts | undefined;
}

/** With neither `request` nor `final`, it asks for the first thing that the recipe lacks, or else for the survey. */
export interface TableRequest<Request> {
  recipe: Recipe;
  request?: Request;
  /** The finished model, to be measured in full on the held-out rows. */
  final?: LinearModel;
}

export interface TableAnswer {
  columns?: ColumnSurvey | undefined;
  census?: Census | undefined;
  profile?: Moments | undefined;
  classCounts?: ClassCounts | undefined;
  measure?: Measure | undefined;
}

export function lacksProfile({ profile }: Recipe, { impute, standardize, classWeight }: DesignParams): boolean {
  return !profile && Boolean(impute || standardize || classWeight);
}

/** Turns a partition's table into designs, so that an algorithm sees only those. */
export abstract class TableMapper<Request, Answer, Params extends DesignParams> implements MapFunction<
  TableRequest<Request>,
  Partial<Answer> & TableAnswer,
  unknown,
  Params
> {
  protected abstract readonly labels: TableOptions['labels'];
  // Caches. The loaded data may be shared with other runs, so they cannot hang on that.
  private selections?: Selections;
  private prepared?: { layout: Layout; designs: Designs };

  /** The algorithm's first round. At least one of the designs has rows. */
  protected abstract survey(designs: Designs, layout: Layout, params: Params): Answer;
  protected abstract pass(request: Request, designs: Designs, context: MapContext<unknown, Params>): Answer;

  map({ recipe, request, final }: TableRequest<Request>, context: MapContext<unknown, Params>) {
    const { params } = context;
    const answer = (common: TableAnswer, own: Partial<Answer> = {}) => ({ ...own, ...common });
    const isFirst = !recipe.profile && request === undefined && !final;
    const columns = isFirst && !recipe.schema ? surveyColumns(context, this.labels) : undefined;
    if (columns) return answer({ columns });
    this.selections ??= selectionsOf(
      context,
      this.labels,
      recipe.schema ? (JSON.parse(recipe.schema) as TableSchema) : undefined,
    );
    const { training, validation } = this.selections;
    const hasOwnShape = context.partition.index === 0 || (isInMemory(context) && !recipe.schema);
    const census = isFirst ? censusOf(this.selections, hasOwnShape) : undefined;
    if (lacksProfile(recipe, params)) {
      const labelled = { ...training.table, classes: training.table.schema.label?.classes };
      const classCounts = params.classWeight && countClasses(labelled, training.rows);
      return answer({ census, profile: profileOf(training), classCounts });
    }

    if (!this.prepared) {
      const { schema } = (training.table.rows === 0 && validation ? validation : training).table;
      const layout = new Layout(shapeOf(schema), recipe.profile, params);
      const classWeights = recipe.classCounts && balancedWeights(recipe.classCounts);
      const designs = {
        training: designOf(training, layout, classWeights),
        validation: validation && designOf(validation, layout),
      };
      this.prepared = { layout, designs };
    }
    const { layout, designs } = this.prepared;
    if (final) return answer({ measure: measureHeldOut(designs.validation, final, false) });
    if (!designs.training && !designs.validation) return answer({ census });
    if (request === undefined) return answer({ census }, this.survey(designs, layout, params));
    return answer({}, this.pass(request, designs, context));
  }
}
