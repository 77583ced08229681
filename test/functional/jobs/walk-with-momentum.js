// The walk, with mappers that carry state from round to round.
import { defineJob } from 'imru';
import walk, { Step } from './walk.js';

class Momentum extends Step {
  momentum = 0;

  async map(input, context) {
    const output = await super.map(input, context);
    this.momentum = (this.momentum * 3.7 + output[0]) % 1;
    output[0] += this.momentum;
    return output;
  }

  snapshot() {
    return this.momentum;
  }

  restore(momentum) {
    this.momentum = momentum;
  }
}

export default defineJob({ ...walk, module: import.meta.url, name: 'walk-with-momentum', map: Momentum });
