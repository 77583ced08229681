// The broadcast-reduce example, with mappers that fail in their own code.
import { Attempt, FatalError, Params, Partition, defineJob, inject, injectable } from 'imru';
import example from '../../../examples/broadcast-reduce.js';

const params = { dims: 100, iterations: 200, victims: [2], how: 'exit', at: 'map', attempts: 3 };

@injectable()
class Failing {
  private calls = 0;

  constructor(
    @inject(Params) private readonly p: typeof params,
    @inject(Partition) private readonly partition: Partition,
    @inject(Attempt) private readonly attempt: number,
  ) {
    this.reach('constructor');
  }

  map(input: Int32Array) {
    if (++this.calls === 10) this.reach('map');
    return input;
  }

  private reach(point: string) {
    const { victims, how, at, attempts } = this.p;
    if (point !== at || !victims.includes(this.partition.index) || this.attempt >= attempts) return;
    if (how === 'exit') process.exit(1);
    throw how === 'fatal' ? new FatalError('beyond repair') : new Error('a passing fault');
  }
}

export default defineJob({ ...example, module: import.meta.url, params, map: Failing });
