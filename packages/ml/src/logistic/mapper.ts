import type { Curvature, Probe } from '../curvature/sample.js';
import type { Measure } from '../metrics/index.js';
import type { Designs } from '../table/design.js';
import type { Label } from '../table/features.js';
import { measureHeldOut } from '../table/held-out.js';
import type { Layout } from '../table/layout.js';
import { TableMapper } from '../table/mapper.js';
import { momentsOf } from '../table/moments.js';
import type { Moments } from '../table/moments.js';
import { countClasses } from '../table/profile.js';
import type { ClassCounts } from '../table/profile.js';
import { savedWeights } from '../table/saved-weights.js';
import type { Fit } from './fit.js';
import { sampleHessian } from './hessian.js';
import { measure } from './log-loss.js';
import type { Settings } from './params.js';
import { driftOf, presenceOf } from './separation.js';
import type { Drift } from './separation.js';
import { refuseLarge } from './size.js';

export interface Trial {
  classes: Label[];
  /** The columns' means. */
  origin: Float64Array;
  weights: Float64Array;
  probe?: Probe | undefined;
  /** Earlier weights, from which to measure the drift. */
  anchor?: Float64Array | undefined;
  withPresence?: boolean;
}

export interface Answer {
  moments?: Moments | undefined;
  classes?: ClassCounts | undefined;
  fit?: Fit | undefined;
  measure?: Measure | undefined;
  hessian?: Curvature | undefined;
  drift?: Drift | undefined;
  presence?: Uint8Array | undefined;
}

export class LogisticMapper extends TableMapper<Trial, Answer, Settings> {
  protected readonly labels = 'classes';

  protected survey({ training, validation }: Designs, layout: Layout, { init }: Settings): Answer {
    refuseLarge(layout.dims, 1);
    const saved = init && {
      classes: init.classes,
      weights: savedWeights(init, init.coefficients, init.intercept, layout),
    };
    return {
      moments: training && momentsOf(training),
      classes: training && countClasses(training),
      fit: training && saved && measure(training, saved, false),
      measure: saved && measureHeldOut(validation, saved),
    };
  }

  protected pass(trial: Trial, { training, validation }: Designs): Answer {
    const heldOut = measureHeldOut(validation, trial);
    if (!training) return { measure: heldOut };
    const { probe, anchor } = trial;
    const bends = probe && new Float64Array(training.rows);
    return {
      measure: heldOut,
      fit: measure(training, trial, true, bends),
      hessian: probe && sampleHessian(training, trial, probe, bends!),
      drift: anchor && driftOf(training, trial, anchor),
      presence: trial.withPresence ? presenceOf(training, trial.classes) : undefined,
    };
  }
}
