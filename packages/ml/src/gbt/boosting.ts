import assert from 'node:assert';
import { next } from '#api';
import type { Metrics, Next } from '#api';
import { validationMetrics, verdictOf } from '../metrics/index.js';
import type { Census } from './census.js';
import { draw, drawShare } from './draw.js';
import { Grower } from './grower.js';
import type { Rules } from './grower.js';
import { packTree } from './packed-tree.js';
import type { Settings } from './params.js';
import type { Answer, Closing, Grow, News, Question } from './protocol.js';
import { closeTree, finishTree } from './sapling.js';
import type { Sapling } from './sapling.js';
import { gradientScaleOf } from './setup.js';
import type { Scales } from './setup.js';
import type { Sums } from './split-search.js';

/** Of a leaf, in rows of the mean weight. It bounds the step where a class is already certain. */
const LEAST_HESSIAN = 1e-3;

/** Larger leaves cannot tell small groups apart, and smaller ones learn noise. */
const LEAF_ROWS = 8;
const SMALL_TABLE_LEAVES = 12;

/** Its size does not depend on how many trees are finished. */
export interface Progress {
  readonly seed: number;
  readonly census: Census;
  readonly scales: Scales;
  /** How many trees each output has. */
  count: number;
  saplings: Sapling[];
  /** Of the open trees. */
  gradientScale: number;
  /** The largest gradient before the open trees. */
  peak: number;
  /** Where the held-out loss was lowest. */
  best: { count: number; loss: number; trainingLoss: number };
}

type Round = Next<Question, unknown, Progress>;

/** The update function's part of boosting. It changes `progress` in place. */
export class Boosting {
  constructor(
    private readonly progress: Progress,
    private readonly params: Settings,
  ) {}

  start(firstRows: number[]): Round {
    return this.open(1, { start: { setup: this.progress.scales, firstRows } });
  }

  advance({ close, open, steps }: Grow, answer: Answer): Round {
    const { progress, params } = this;
    let [news, metrics]: [News, Metrics | undefined] = [{}, undefined];
    if (open) {
      const trees = close?.map((closing) => this.finish(closing, answer.covers![closing.output]!));
      progress.count += close ? 1 : 0;
      progress.saplings = progress.scales.base.map(() => []);
      progress.gradientScale = open.gradientScale;
      progress.peak = answer.peak ?? 1;
      metrics = this.measure(answer);
      const { count, best } = progress;
      news = { trees, best: params.patience !== undefined && best.count === count };
      if (count === params.trees || count - best.count >= (params.patience ?? Infinity)) {
        const kept = params.patience === undefined ? count : best.count;
        return next({ kind: 'collect', ...news, count: kept }, { metrics, state: progress });
      }
    }
    const grower = new Grower(progress.saplings, this.rules());
    grower.accept(steps, answer.histograms!);
    const more = grower.plan();
    if (more.length > 0) return next({ kind: 'grow', ...news, steps: more }, { metrics, state: progress });

    const closings = progress.saplings.map((nodes, k) =>
      closeTree(nodes, k, params.leaves, (sums) => this.valueOf(sums)),
    );
    // An error grows by at most the largest leaf. The gradient of a class never passes 1.
    const largest = closings[0]!.values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const peak = progress.census.classes ? 1 : progress.peak + largest / progress.scales.scoreUnit;
    return this.open(peak, { ...news, close: closings }, metrics);
  }

  /** The round that ends a tree also builds the next one's root. */
  private open(peak: number, before: Partial<Grow>, metrics?: Metrics): Round {
    const { progress } = this;
    const count = progress.count + (before.close ? 1 : 0);
    const open = { gradientScale: gradientScaleOf(progress.scales, peak), seed: draw(progress.seed, 2 * count) };
    const seedlings = progress.scales.base.map(() => []);
    const steps = count < this.params.trees ? new Grower(seedlings, this.rules()).plan() : [];
    return next({ ...before, kind: 'grow', open, steps }, { metrics, state: progress });
  }

  private measure({ loss, heldOut }: Answer): Metrics {
    const { census, scales, count, best } = this.progress;
    const unit = scales.scoreUnit * scales.scoreUnit * scales.weightUnit;
    const metrics = { trees: count, loss: (loss! * unit) / scales.weight };
    if (!heldOut) return metrics;
    const verdict = verdictOf(heldOut, census.classes);
    // A new model has at least one tree.
    if (verdict.loss < best.loss || (count === 1 && !this.params.init))
      this.progress.best = { count, loss: verdict.loss, trainingLoss: metrics.loss };
    return { ...metrics, ...validationMetrics(verdict) };
  }

  private finish({ output, values }: Closing, covers: Float64Array): Float64Array {
    const { saplings, scales } = this.progress;
    const gradientUnit = this.gradientUnit();
    const gain = (gradientUnit / scales.hessianUnit) * gradientUnit;
    const units = { weight: scales.weightUnit / scales.weightScale, gain };
    return packTree(finishTree(saplings[output]!, this.params.leaves, values, covers, units));
  }

  private valueOf({ gradient, hessian }: Sums): number {
    const { hessianUnit } = this.progress.scales;
    const curvature = Math.max(hessian, this.leastHessian()) * hessianUnit + this.params.l2;
    return 0 - (this.params.rate * gradient * this.gradientUnit()) / curvature;
  }

  private gradientUnit(): number {
    const { scales, gradientScale } = this.progress;
    return (scales.scoreUnit * scales.weightUnit) / gradientScale;
  }

  private leastHessian(): number {
    const { census, scales } = this.progress;
    return Math.max(1, (LEAST_HESSIAN * scales.weight) / census.training.rows / scales.hessianUnit);
  }

  private rules(): Rules {
    const { census, scales, seed, count } = this.progress;
    const { depth, leaves, l2, minLeafRows, columnFraction } = this.params;
    const { layout } = census;
    assert(layout, 'the bins come before the trees');
    return {
      layout,
      depth,
      leaves,
      l2: l2 / scales.hessianUnit,
      leastHessian: this.leastHessian(),
      leastRows: minLeafRows ?? defaultLeafRows(census.training.rows),
      featuresOf: (output) =>
        drawShare(draw(draw(seed, 2 * count + 1), output), layout.categorical.length, columnFraction),
    };
  }
}

function defaultLeafRows(rows: number): number {
  return Math.max(1, Math.min(LEAF_ROWS, Math.floor(rows / SMALL_TABLE_LEAVES)));
}
