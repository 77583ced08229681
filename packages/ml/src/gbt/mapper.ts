import assert from 'node:assert';
import type { MapContext, MapFunction } from '#api';
import { isInMemory } from '../table/partition.js';
import type { Binned } from './binned.js';
import type { Binning } from './binning.js';
import { Booster } from './booster.js';
import type { BoosterSnapshot } from './booster.js';
import { censusOf, totalsOf } from './census.js';
import { binMemory, sampleMemory, surveyOfMemory } from './in-memory.js';
import { binLate } from './late-bins.js';
import type { Unbinned } from './late-bins.js';
import { assembleModel } from './packed-tree.js';
import type { PackedTree } from './packed-tree.js';
import type { Settings } from './params.js';
import type { Answer, Collect, Decided, Grow, Question } from './protocol.js';
import type { Setup } from './setup.js';

type Context = MapContext<unknown, Settings>;

interface Snapshot {
  readonly decided: Decided | undefined;
  readonly lateBins: Binning | undefined;
  readonly trees: PackedTree[];
  readonly booster: ({ setup: Setup; firstRow: number } & BoosterSnapshot) | undefined;
}

export class GbtMapper implements MapFunction<Question, Answer, unknown, Settings> {
  private decided?: Decided;
  private lateBins?: Binning;
  private binned?: Binned;
  private booster?: Booster;
  /**
   * The first partition keeps the finished trees. In the update function's state they would be copied in every round,
   * and here only at checkpoints.
   */
  private trees: PackedTree[] = [];

  map(question: Question, context: Context): Answer | Promise<Answer> {
    switch (question.kind) {
      case 'sample':
        return { sample: sampleMemory(context, question) };
      case 'census': {
        if (isInMemory(context) && !question.decided) return surveyOfMemory(context);
        this.decided = question.decided;
        const data = this.dataOf(context);
        const { sample, schema } = data as Partial<Unbinned>;
        return { census: censusOf(data), rows: [data.training.rows], ...(sample && { sample, schema }) };
      }
      case 'totals': {
        const answer = { totals: totalsOf(this.dataOf(context), question.units) };
        return question.lateBins ? this.binLate(question.lateBins, context).then(() => answer) : answer;
      }
      default:
        return this.boost(question, context);
    }
  }

  snapshot(): Snapshot {
    const { decided, lateBins, trees, booster } = this;
    return {
      decided,
      lateBins,
      trees,
      booster: booster && { setup: booster.setup, firstRow: booster.firstRow, ...booster.snapshot() },
    };
  }

  async restore({ decided, lateBins, trees, booster }: Snapshot, context: Context): Promise<void> {
    this.dispose();
    this.decided = decided;
    this.trees = trees;
    if (lateBins) await this.binLate(lateBins, context);
    if (!booster) return;
    this.booster = new Booster(this.dataOf(context), booster.setup, booster.firstRow, context.params);
    this.booster.restore(booster);
  }

  dispose(): void {
    this.booster?.dispose();
    this.booster = undefined;
  }

  private boost(question: Grow | Collect, context: Context): Answer {
    const { partition, params } = context;
    const data = this.dataOf(context);
    if (question.kind === 'grow' && question.start) {
      const { setup, firstRows } = question.start;
      this.booster = new Booster(data, setup, firstRows[partition.index]!, params);
    }
    const { booster } = this;
    assert(booster, 'boosting has started');
    if (question.best) booster.markBest();
    if (partition.index === 0) this.trees.push(...(question.trees ?? []));
    if (question.kind === 'grow') return booster.grow(question);
    const trees = this.trees.slice(0, question.count * data.shape.outputs);
    const model = partition.index === 0 ? [assembleModel(trees, data, booster.setup.base, params.init)] : [];
    return { heldOut: booster.judge(), model };
  }

  private async binLate(bins: Binning, context: Context): Promise<void> {
    this.binned = await binLate(context.data as Unbinned, bins, context);
    this.lateBins = bins;
  }

  private dataOf(context: Context): Binned {
    if (this.decided) this.binned ??= binMemory(context, this.decided);
    return this.binned ?? (context.data as Binned);
  }
}
