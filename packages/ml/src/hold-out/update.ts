import { InputError, next } from '#api';
import type { Context, Done, Logger, Metrics, Step, UpdateContext, UpdateFunction } from '#api';
import { plural } from '#text';
import { doneJudged, verdictIn } from '../metrics/verdict.js';
import { summarizeFolds } from './folds.js';
import type { FoldScore } from './folds.js';
import { within } from './mapper.js';
import type { Fit, Request } from './mapper.js';
import type { HoldOutParams } from './params.js';
import type { Split, Splitter } from './split.js';
import { stow, unstow } from './stowed.js';
import type { Stowed } from './stowed.js';

interface State {
  /** Chooses the shuffle. It is drawn before any fit, whose count of rounds would tie it to the parameters. */
  key: number;
  /** The algorithm's own, in the fit that is under way. */
  own?: unknown;
  /** The fit on all rows. */
  whole?: { result: Stowed; metrics: Metrics | undefined };
  scores: FoldScore[];
  /** The warnings so far, less their numbers. */
  warned: string[];
}

type Outcome = Step<Request, unknown, State>;
type Shared = Context<HoldOutParams> & { state: State };

/**
 * Runs an algorithm's update function through a run's fits. With `validateFraction` it counts the rows, and fits once.
 * With `folds` it fits on all rows, counts them, and fits each fold. The fit on all rows goes first so that it has the
 * rounds of a plain run, and hence its `random` and its model. It goes last if its parameters come from the folds.
 */
export class HoldOutUpdate implements UpdateFunction<Request, unknown, unknown, State, HoldOutParams> {
  private current?: { fold: number; updater: UpdateFunction };

  constructor(
    private readonly Update: new () => UpdateFunction,
    private readonly splitter: Splitter,
  ) {}

  initialize(context: Context<HoldOutParams>): Promise<Outcome> | Outcome {
    const drawn = [context.random()];
    const state = { key: Math.floor(drawn[0]! * 0x7fff_ffff), scores: [], warned: [] };
    // The algorithm gets that number too, and so the same ones as in a plain run.
    const random = () => drawn.pop() ?? context.random();
    const isWholeFirst = context.params.folds && !this.splitter.refit?.(context.params as never);
    return isWholeFirst
      ? this.begin({ fold: 0, split: undefined }, { ...context, random, state })
      : next(null, { state });
  }

  async update(total: unknown, context: UpdateContext<Request, State, HoldOutParams>): Promise<Outcome> {
    if (!context.input) {
      const split = firstSplit((total as { partitionRows: number[] }).partitionRows, context);
      return this.begin({ fold: context.params.folds ? 1 : 0, split }, context);
    }
    const { input, ...fit } = context.input;
    const own = { ...within(fit, context), input, state: context.state.own, logger: loggerOf(fit, context) };
    const updater = await this.updaterOf(fit);
    let step: Step<unknown, unknown>;
    try {
      step = await updater.update(total, own);
    } catch (error) {
      // What is said of the rows, such as that they have one class, need not be true of the whole table.
      if (fit.fold === 0 || !(error instanceof InputError)) throw error;
      throw new InputError(`in fold ${fit.fold}, which is fitted on the other folds' rows: ${error.message}`);
    }
    return this.follow(step, fit, context);
  }

  async dispose(): Promise<void> {
    await this.current?.updater.dispose?.();
  }

  private async updaterOf({ fold }: Fit): Promise<UpdateFunction> {
    if (this.current?.fold === fold) return this.current.updater;
    await this.dispose();
    return (this.current = { fold, updater: new this.Update() }).updater;
  }

  private async begin(which: Omit<Fit, 'round'>, context: Shared): Promise<Outcome> {
    const fit = { ...which, round: 0 };
    context.state.own = undefined;
    const step = await (
      await this.updaterOf(fit)
    ).initialize({ ...within(fit, context), logger: loggerOf(fit, context) });
    return this.follow(step, fit, context);
  }

  private follow(step: Step<unknown, unknown>, fit: Fit, context: Shared): Promise<Outcome> | Outcome {
    if (step.kind === 'done') return this.finish(step, fit, context);
    const { state } = context;
    if (step.state !== undefined) state.own = step.state;
    // A fold's own metrics would pass for those of the model.
    const reported = fit.fold > 0 ? { metrics: { fold: fit.fold } } : { metrics: step.metrics, result: step.result };
    return next({ ...fit, round: fit.round + 1, input: step.input }, { state, ...reported });
  }

  private finish(step: Done<unknown>, { fold, split }: Fit, context: Shared): Promise<Outcome> | Outcome {
    const { state, params, logger } = context;
    const { folds } = params;
    const { metrics } = step;
    if (!folds) return step;
    const { scores } = state;
    if (split) scores.push({ metrics, verdict: verdictIn(step) });
    else state.whole = { result: stow(step.result), metrics };
    if (scores.length === 0) return next(null, { state: { ...state, own: undefined }, metrics });
    if (split && fold < folds) {
      return this.begin({ fold: fold + 1, split: { ...split, ...foldOf(split.starts, fold + 1, folds) } }, context);
    }
    const { whole } = state;
    if (!whole) {
      const settled = this.splitter.refit?.(params as never)?.(scores.map((score) => score.metrics ?? {}));
      return this.begin({ fold: 0, split: undefined, params: settled }, context);
    }
    const summary = summarizeFolds(scores, logger);
    return doneJudged(unstow(whole.result), { ...whole.metrics, ...summary.metrics }, summary.verdict);
  }
}

function firstSplit(partitionRows: readonly number[], { params, state }: Shared): Split {
  const starts = new Float64Array(partitionRows.length + 1);
  partitionRows.forEach((count, i) => (starts[i + 1] = starts[i]! + count));
  const rows = starts.at(-1)!;
  const { folds, validateFraction = 0 } = params;
  if (rows < (folds ?? 2)) {
    const flag = folds ? `--folds ${folds}` : '--validate-fraction';
    throw new InputError(`the data has ${plural(rows, 'usable row')}, and ${flag} needs ${folds ?? 2} or more`);
  }
  const share = { from: 0, to: Math.min(Math.max(1, Math.round(validateFraction * rows)), rows - 1) };
  return { key: state.key, starts, ...(folds ? foldOf(starts, 1, folds) : share) };
}

function foldOf(starts: Float64Array, fold: number, folds: number): Pick<Split, 'from' | 'to'> {
  const edge = (count: number) => Math.floor((count * starts.at(-1)!) / folds);
  return { from: edge(fold - 1), to: edge(fold) };
}

/** Each fold would repeat what has been said of the data, with its own counts. */
function loggerOf({ fold }: Fit, { logger, state }: Shared): Logger {
  const warn = (message: string): void => {
    const gist = message.replace(/\d+/g, '');
    if (fold > 0 && state.warned.includes(gist)) return;
    state.warned.push(gist);
    logger.warn(fold > 0 ? `fold ${fold}: ${message}` : message);
  };
  return Object.assign(Object.create(logger) as Logger, { warn });
}
