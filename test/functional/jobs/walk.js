// A chaotic walk: a round that is lost, repeated or summed in another order changes every later bit.
import { readFileSync } from 'node:fs';
import { defineJob, done, next, sum } from 'imru';
import { misbehave } from './mischief.js';

const WIDTH = 8;

class Offsets {
  async load({ index }, context) {
    this.dispose = () => misbehave('dispose-data', index, context);
    await misbehave('load', index, context);
    context.logger.info('loaded');
    const { file } = context.params;
    return (file ? Number(readFileSync(file, 'utf8')) : 1) / (index + 3);
  }
}

export class Step {
  async map(input, context) {
    const { data, params, partition, random } = context;
    this.dispose = () => misbehave('dispose', partition.index, context);
    await misbehave('map', partition.index, context);
    const output = new Float64Array(params.dims);
    const shift = data + random();
    for (let i = 0; i < output.length; i++) output[i] = input[i % WIDTH] * shift + 1 / (i + 1);
    return output;
  }
}

class Advance {
  initialize() {
    return next(new Float64Array(WIDTH).fill(0.1), { state: 0 });
  }

  async update(total, context) {
    const { params, round, state } = context;
    this.dispose = () => misbehave('dispose', 'update', context);
    await misbehave('update', 'update', context);
    const position = new Float64Array(WIDTH);
    for (let i = 0; i < total.length; i++) position[i % WIDTH] = (position[i % WIDTH] + total[i] * 7.3) % 1;
    const distance = state + position[0];
    const metrics = { distance };
    return round < params.rounds
      ? next(position, { state: distance, metrics })
      : done({ position, distance }, { metrics });
  }
}

export default defineJob({
  module: import.meta.url,
  params: { rounds: 12, dims: WIDTH, file: '' },
  partitions: 4,
  data: Offsets,
  map: Step,
  reduce: sum,
  update: Advance,
});
