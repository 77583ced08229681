import type { MapContext, MapFunction } from '#api';
import { heldOutRows } from './split.js';
import type { Split, Splitter } from './split.js';

/** One of a run's fits, each of which is a whole run of the algorithm. */
export interface Fit {
  /** From 1 for a fold, and 0 for the fit whose model is the result. */
  fold: number;
  /** Absent when it has all rows. */
  split: Split | undefined;
  /** The algorithm's own, from 1. */
  round: number;
  /** In place of the run's own. */
  params?: object | undefined;
}

/** A round of a fit, or null for the round that counts the rows. */
export type Request = (Fit & { input: unknown }) | null;

type Context = MapContext<never, never>;
type Snapshot = (Fit & { own: unknown }) | null;

/** A run's context, as the algorithm sees it in a fit. */
export function within<Own extends { params: object }>({ round, params }: Fit, context: Own): Own & { round: number } {
  return { ...context, round, params: params ? { ...context.params, ...params } : context.params };
}

/** Runs an algorithm's mapper, a new one for each fit, on that fit's split of the data. */
export class HoldOutMapper implements MapFunction<Request, unknown, never, never> {
  protected current?: { fit: Fit; mapper: MapFunction; data: unknown };

  constructor(
    private readonly Mapper: new () => MapFunction,
    private readonly splitter: Splitter,
  ) {}

  async map(request: Request, context: Context): Promise<unknown> {
    if (!request) return { partitionRows: [this.splitter.rows(context)] };
    const { input, ...fit } = request;
    const { mapper, data } = await this.enter(fit, context);
    return mapper.map(input, { ...within(fit, context), data });
  }

  async dispose(): Promise<void> {
    await this.current?.mapper.dispose?.();
    this.current = undefined;
  }

  protected async enter(fit: Fit, context: Context): Promise<{ mapper: MapFunction; data: unknown }> {
    if (this.current?.fit.fold === fit.fold) return Object.assign(this.current, { fit });
    await this.dispose();
    const heldOut = fit.split && heldOutRows(fit.split, context.partition.index);
    const data = heldOut ? this.splitter.split(context, heldOut) : context.data;
    this.current = { fit, mapper: new this.Mapper(), data };
    return this.current;
  }
}

/** For a mapper that carries state between rounds. */
export class StatefulHoldOutMapper extends HoldOutMapper {
  async snapshot(): Promise<Snapshot> {
    return this.current ? { ...this.current.fit, own: await this.current.mapper.snapshot!() } : null;
  }

  async restore(snapshot: Snapshot, context: Context): Promise<void> {
    if (!snapshot) return;
    const { own, ...fit } = snapshot;
    const { mapper, data } = await this.enter(fit, context);
    await mapper.restore!(own, { ...within(fit, context), data });
  }
}
