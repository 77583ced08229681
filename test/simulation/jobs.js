// Small jobs whose results change if any value is combined out of order, twice, or from another round.
import { concat, defineJob, done, max, next, sum } from '#api';

/** Lets simulated time pass, and faults strike. Under `runInProcess` the logger is an ordinary one. */
const perform = (context, step, data) => context?.logger.perform?.(step, data);

class Magnitudes {
  async key(_, context) {
    await perform(context, 'key');
    return context.params.width;
  }

  async load({ index }, context) {
    const { params, random } = (this.context = context);
    const data = Float64Array.from({ length: params.width }, () => (random() - 0.5) * (1 << (random() * 30)));
    const differs = await perform(context, 'load', (this.name = `${this.constructor.name} ${index}, ${data.at(-1)}`));
    return differs ? data.map((x) => x + 1) : data;
  }

  dispose() {
    return perform(this.context, 'unload', this.name);
  }
}

/** It reuses its output's buffer, as jobs may. */
class Gradient {
  async map(model, context) {
    await perform((this.context = context), 'map', context.partition.index);
    this.output ??= new Float64Array(model.length);
    context.data.forEach((x, i) => (this.output[i] = x * model[i] + context.random()));
    return { vector: this.output, peak: this.output[0] };
  }

  dispose() {
    return perform(this.context, 'dispose');
  }
}

/** Some partitions have nothing to say in some rounds. */
class Words {
  async map(model, context) {
    await perform(context, 'map', context.partition.index);
    const { round, partition } = context;
    if (partition.index > 0 && (partition.index + round) % 4 === 0) return undefined;
    return { vector: model.map((x, i) => x + partition.index + i), text: `${round}.${partition.index} ` };
  }
}

class Remembering {
  memory = 0;

  async map(model, context) {
    this.memory = this.memory / 3 + context.data[0] + model[0];
    await perform((this.context = context), 'map', context.partition.index);
    return { vector: model.map((x) => x + this.memory) };
  }

  async snapshot() {
    await perform(this.context, 'snapshot');
    return this.memory;
  }

  async restore(memory, context) {
    await perform(context, 'restore');
    this.memory = memory;
  }
}

/** It changes its input and state in place before it can fail, so a position that it has touched is spoilt. */
class Momentum {
  async initialize(context) {
    await perform(context, 'initialize');
    const { width, rounds } = context.params;
    const state = { velocity: new Float64Array(width), text: '' };
    return next(new Float64Array(width).fill(1), { state, metrics: rounds % 2 ? { width } : undefined });
  }

  async update({ vector, peak = 0, text = '' }, context) {
    const { input, state, round, params, random } = context;
    state.text += text;
    vector.forEach((x, i) => (input[i] += state.velocity[i] = state.velocity[i] / 2 + (x % 1)));
    await perform(context, 'update');
    const metrics = { peak, first: vector[0], last: vector.at(-1), draw: random() };
    if (round === params.rounds) return done({ input, state, vector }, { metrics });
    return next(input, { state, metrics, result: round % 2 ? input[0] : undefined });
  }
}

/** Every round reports far more than it computes. */
class Verbose extends Momentum {
  async update(total, context) {
    const step = await super.update(total, context);
    return step.kind === 'next' ? { ...step, result: new Float64Array(1000).fill(context.round) } : step;
  }
}

const lopsided = (left, right, { input }) => left.map((x, i) => x / 3 - right[i] + input[0]);
const common = { module: import.meta.url, params: { width: 1, rounds: 1 }, update: Momentum };

export const JOBS = {
  sum: defineJob({ ...common, data: Magnitudes, map: Gradient, reduce: { vector: sum, peak: max } }),
  ordered: defineJob({ ...common, map: Words, reduce: { vector: lopsided, text: concat } }),
  overlapping: defineJob({
    ...common,
    data: class Awaited extends Magnitudes {},
    map: Remembering,
    reduce: sum,
    concurrency: 2,
  }),
  verbose: defineJob({ ...common, data: Magnitudes, map: Gradient, reduce: sum, update: Verbose }),
  stateful: defineJob({ ...common, data: class Others extends Magnitudes {}, map: Remembering, reduce: sum }),
};
