import type { MapContext, MapFunction } from '#api';
import type { Table } from '#data';
import { censusOf } from '../table/census.js';
import type { Census } from '../table/census.js';
import type { Label } from '../table/features.js';
import { momentsOf } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import { tablesOf } from '../table/partition.js';
import type { Tables } from '../table/partition.js';
import { savedWeights } from '../table/saved-weights.js';
import { countClasses } from './classes.js';
import type { ClassCounts } from './classes.js';
import { leverages, sampleHessian } from './hessian.js';
import type { Sampling } from './hessian.js';
import { measure } from './log-loss.js';
import type { Candidate, Fit } from './log-loss.js';
import type { Settings } from './params.js';
import { refuseLarge } from './size.js';

export interface Trial {
  classes: Label[];
  /** The columns' means. */
  origin: Float64Array;
  weights: Float64Array;
  sampling: Sampling | undefined;
}

/** The first round has no trial: it surveys the data. */
export type Request = Trial | null;

export interface Answer {
  census?: Census | undefined;
  moments?: Moments | undefined;
  classes?: ClassCounts;
  fit?: Fit | undefined;
  heldOut?: Fit | undefined;
  hessian?: Float64Array | undefined;
}

export class LogisticMapper implements MapFunction<Request, Answer, unknown, Settings> {
  /** They follow from the origin and the precisions, which are the same in every round. */
  private leverages?: Float32Array;

  map(trial: Request, context: MapContext<unknown, Settings>): Answer {
    const tables = tablesOf(context, 'classes');
    if (!trial) return survey(tables, context.params);
    const { training, validation } = tables;
    const heldOut = validation?.rows ? measure(validation, trial, false) : undefined;
    if (training.rows === 0) return { heldOut };
    const { sampling } = trial;
    if (!sampling) return { heldOut, fit: measure(training, trial, true) };

    const importance = new Float64Array(training.rows);
    const fit = measure(training, trial, true, importance);
    const lengths = (this.leverages ??= leverages(training, trial.origin, sampling.precisions));
    for (let i = 0; i < lengths.length; i++) importance[i]! *= lengths[i]!;
    return { heldOut, fit, hessian: sampleHessian(training, trial, sampling.share, importance) };
  }
}

function survey(tables: Tables, { init }: Settings): Answer {
  const { training, validation } = tables;
  refuseLarge(training.schema.featureCount, 1);
  const saved = (table: Table): Candidate => ({
    classes: init!.classes,
    weights: savedWeights(init!.features, init!.coefficients, init!.intercept, table.schema),
  });
  const [fit, heldOut] = [training, validation].map((table) =>
    init && table?.rows ? measure(table, saved(table), false) : undefined,
  );
  return { census: censusOf(tables), moments: momentsOf(training), classes: countClasses(training), fit, heldOut };
}
