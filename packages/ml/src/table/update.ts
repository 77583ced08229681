import { next } from '#api';
import type { Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import type { Prepared } from '#predict/preparation.js';
import { doneJudged, validationMetrics, verdictOf } from '../metrics/index.js';
import { acceptCensus } from './census.js';
import type { Shape } from './features.js';
import type { LinearModel } from './held-out.js';
import { agreeOnSchema } from './in-memory.js';
import { Layout, valueNames } from './layout.js';
import { lacksProfile } from './mapper.js';
import type { TableAnswer, TableRequest } from './mapper.js';
import { refuseOverflow } from './moments.js';
import type { DesignParams } from './params.js';

/** The part of a result that is the algorithm's own. */
export type Fitted<Result> = Omit<Result, keyof Prepared>;

/** What an algorithm's update gets. `round` counts from its own survey. */
export interface TableRound<Request, State, Params> extends UpdateContext<Request, State, Params> {
  readonly rows: number;
  /** It is built on each call, which takes a while for a million categories. */
  readonly layout: () => Layout;
}

interface Whole<State, Result> {
  /** JSON, which is cheap to copy in every round. */
  shape: string;
  rows: number;
  hasHeldOut: boolean;
  /** How many rounds came before the survey. */
  preludes: number;
  own?: State | undefined;
  last?: { fitted: Fitted<Result>; metrics: Metrics | undefined };
}

/** The rounds that make the recipe, before an algorithm's own, and the one that judges its model, after them. */
export abstract class TableUpdate<
  Request,
  Answer,
  Result extends Prepared,
  State,
  Params extends DesignParams,
> implements UpdateFunction<TableRequest<Request>, Answer & TableAnswer, Result, Whole<State, Result>, Params> {
  /** Takes the answer to the survey. */
  protected abstract begin(
    answer: Answer,
    round: TableRound<undefined, undefined, Params>,
  ): Step<Request, Fitted<Result>, State>;
  protected abstract advance(
    answer: Answer,
    round: TableRound<Request, State, Params>,
  ): Step<Request, Fitted<Result>, State>;
  /** For an algorithm that the common metrics can judge. */
  protected modelOf?(fitted: Fitted<Result>): LinearModel;

  initialize(): Step<TableRequest<Request>, Result, Whole<State, Result>> {
    return next({ recipe: {} });
  }

  update(
    answer: Answer & TableAnswer,
    context: UpdateContext<TableRequest<Request>, Whole<State, Result>, Params>,
  ): Step<TableRequest<Request>, Result, Whole<State, Result>> {
    const { params, logger } = context;
    const { recipe, request, final } = context.input;
    if (answer.columns) return next({ recipe: { schema: JSON.stringify(agreeOnSchema(answer.columns, logger)) } });
    const state: Whole<State, Result> = context.state ?? {
      ...acceptCensus(answer.census!, params, logger),
      preludes: context.round - 1,
    };
    if (lacksProfile(recipe, params)) {
      const { profile, classCounts } = answer;
      refuseOverflow(profile!, () => valueNames(JSON.parse(state.shape) as Shape));
      return next({ recipe: { ...recipe, profile, classCounts } }, { state: { ...state, preludes: context.round } });
    }

    const layout = () => new Layout(JSON.parse(state.shape) as Shape, recipe.profile, params);
    if (final) {
      const verdict = verdictOf(answer.measure!, final.classes);
      const { fitted, metrics } = state.last!;
      return doneJudged(describe(fitted, state.rows, layout()), { ...metrics, ...validationMetrics(verdict) }, verdict);
    }
    const round = { ...context, round: context.round - state.preludes, rows: state.rows, layout };
    const step =
      request === undefined
        ? this.begin(answer, { ...round, input: undefined, state: undefined })
        : this.advance(answer, { ...round, input: request, state: state.own! });
    const { metrics } = step;
    if (step.kind === 'next')
      return next({ recipe, request: step.input }, { state: { ...state, own: step.state ?? state.own }, metrics });
    if (!state.hasHeldOut || !this.modelOf) return { ...step, result: describe(step.result, state.rows, layout()) };
    const last = { fitted: step.result, metrics };
    return next({ recipe, final: this.modelOf(step.result) }, { state: { ...state, own: undefined, last }, metrics });
  }
}

function describe<Result extends Prepared>(fitted: Fitted<Result>, rows: number, layout: Layout): Result {
  const preparation = layout.preparation();
  return { rows, features: layout.names(), ...fitted, ...(preparation && { preparation }) } as Result;
}
