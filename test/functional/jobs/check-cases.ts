// Jobs for `imru check`, each as the parts in which it departs from a plain one. SITE marks the line to be reported.

export function sourceOf({
  top = '',
  load = 'return Float64Array.of(index, 1);',
  mapper = '',
  map = 'return input[0] + data[0];',
  reduce = 'sum',
  updater = '',
  initialize = '',
  update = '',
  job = '',
}) {
  return `
import { Attempt, concat, defineJob, done, inject, injectable, next, sum } from 'imru';
${top}
class Loader {
  load({ index }, context) { ${load} }
}
@injectable()
class Mapper {
  ${mapper}
  async map(input, context) { const { data, round, params, partition: { index } } = context; ${map} }
}
@injectable()
class Updater {
  ${updater}
  initialize(context) { ${initialize}; return next([1], { state: { seen: [] } }); }
  update(total, context) {
    const { round, input, state } = context;
    ${update};
    return round < 5 ? next([total]) : done(total);
  }
}
export default defineJob({
  module: import.meta.url, params: { list: new Float64Array(1) }, partitions: 3, data: Loader, map: Mapper, update: Updater,
  reduce: ${reduce},
  ${job}
});`;
}

const service = {
  top: '@injectable() class Counter { n = 0 }',
  job: 'configure: (container) => void container.bind(Counter).toSelf().inSingletonScope(),',
};
const injected = 'constructor(@inject(Counter) private counter) {}';
const keepsA = 'a = 0; b = 0; snapshot() { return this.a; } restore(a) { this.a = a; }';
const crypto = "import { randomInt } from 'node:crypto';";

/** Name, parts, then the finding's code, round, task and stage. */
export const faulty = [
  ['a field of a mapper', { mapper: 'n = 0', map: 'return index === 1 ? this.n++ : 0;' }, 'MAPPER_STATE', 2, 1, 'map'],
  ['a private field that shows late', { mapper: '#n = 0', map: 'return ++this.#n >> 2;' }, 'MAPPER_STATE', 4, 0, 'map'],
  [
    "a mapper's service",
    { ...service, mapper: injected, map: 'return this.counter.n++;' },
    'MAPPER_STATE',
    2,
    0,
    'map',
  ],
  ['a field of update', { updater: 'n = 0', update: 'total += this.n++' }, 'UPDATE_STATE', 2, 'update', 'update'],
  [
    "update's service",
    { ...service, updater: injected, update: 'total += this.counter.n++' },
    'UPDATE_STATE',
    2,
    'update',
    'update',
  ],
  [
    'a field set by initialize',
    { initialize: 'this.w = [1]', update: 'total += this.w[0]' },
    'UPDATE_STATE',
    1,
    'update',
    'update',
  ],
  [
    "a mapper's module variable",
    { top: 'const n = [0, 0, 0];', map: 'return n[index]++;' },
    'MODULE_STATE',
    2,
    0,
    'map',
  ],
  ["update's module variable", { top: 'let n = 0;', update: 'total += n++' }, 'MODULE_STATE', 2, 'update', 'update'],
  [
    "reduce's module variable",
    { top: 'let n = 0;', reduce: '(a, b) => a + b + n++' },
    'MODULE_STATE',
    2,
    undefined,
    'reduce',
  ],
  ['a counter in params', { update: 'total += context.params.list[0]++' }, 'MODULE_STATE', 2, 'update', 'update'],
  ['a closure in data', { load: 'let n = 0; return () => n++;', map: 'return data();' }, 'MODULE_STATE', 2, 0, 'map'],
  [
    'a cache that partitions share',
    { top: 'let first;', map: 'return (first ??= data[0]);' },
    'SHARED_STATE',
    1,
    1,
    'map',
  ],
  [
    'a buffer that loads share',
    { top: 'const buffer = [0];', load: 'buffer[0] = index; return buffer;' },
    'SHARED_STATE',
    1,
    0,
    'map',
  ],
  [
    'an incomplete snapshot',
    { mapper: keepsA, map: 'return this.a++ + (index === 2 ? this.b++ : 0);' },
    'INCOMPLETE_SNAPSHOT',
    2,
    2,
    'map',
  ],
  [
    'a snapshot that resets',
    {
      mapper: 'a = 0; snapshot() { const { a } = this; this.a = 0; return a; } restore(a) { this.a = a; }',
      map: 'return this.a++;',
    },
    'SNAPSHOT_MUTATES',
    2,
    0,
    'map',
  ],
  [
    'a second call in a round',
    { mapper: 'last = 0', map: 'const again = this.last === round; this.last = round; return +again;' },
    'NOT_REPLAYABLE',
    1,
    0,
    'map',
  ],
  ['an input changed in round 1', { map: 'return input[0]++;' }, 'INPUT_MUTATED', 1, 0, 'map'],
  [
    'an input changed late, by the last mapper',
    { map: 'if (round === 5 && index === 2) input.push(0); return 1;' },
    'INPUT_MUTATED',
    5,
    2,
    'map',
  ],
  [
    'an input changed by reduce',
    { reduce: '(a, b, { input }) => a + b + input[0]++' },
    'INPUT_MUTATED',
    1,
    undefined,
    'reduce',
  ],
  ['data changed late', { map: 'if (round === 3 && index === 1) data[1] = 9; return 1;' }, 'DATA_MUTATED', 3, 1, 'map'],
  [
    'a load that draws from crypto',
    { top: crypto, load: 'return [index && randomInt(2 ** 47)];' },
    'UNSTABLE_LOAD',
    0,
    1,
    'load',
  ],
  ['a map that draws from crypto', { top: crypto, map: 'return randomInt(2 ** 47);' }, 'UNSTABLE_RESULT', 1, 0, 'map'],
  ['context.attempt', { map: 'return round === 2 ? context.attempt : 0;' }, 'ATTEMPT', 2, 0, 'map'],
  [
    'an injected attempt',
    { updater: 'constructor(@inject(Attempt) private n) {}', update: 'total += this.n' },
    'ATTEMPT',
    1,
    'update',
    'update',
  ],
  ['the year', { map: 'return new Date().getFullYear(); /* SITE */' }, 'CLOCK', 1, 0, 'map'],
  [
    'a deadline',
    { top: 'const end = Date.now() + 3_600_000;', update: 'if (Date.now() > end) return done(0) /* SITE */' },
    'CLOCK',
    1,
    'update',
    'update',
  ],
  [
    'an elapsed time',
    { map: 'const t = performance.now(); return performance.now() - t; /* SITE */' },
    'CLOCK',
    1,
    0,
    'map',
  ],
  ['hrtime in load', { load: 'return [process.hrtime()]; /* SITE */', map: 'return 1;' }, 'CLOCK', 0, 0, 'load'],
  ['Math.random in load', { load: 'return [0 * Math.random()]; /* SITE */' }, 'MATH_RANDOM', 0, 0, 'load'],
  [
    'Math.random in map, after an await',
    { map: 'await null; return round === 3 && index === 1 ? Math.random() : 0; /* SITE */' },
    'MATH_RANDOM',
    3,
    1,
    'map',
  ],
  [
    'Math.random in reduce',
    { reduce: '(a, b) => (Math.random() < 2 ? a : b) /* SITE */' },
    'MATH_RANDOM',
    1,
    undefined,
    'reduce',
  ],
  [
    'Math.random in update, by another name',
    { top: 'const { random } = Math;', update: 'Array.from([0], random) /* SITE */' },
    'MATH_RANDOM',
    1,
    'update',
    'update',
  ],
  ['Math.random in a constructor', { mapper: 'w = Math.random(); /* SITE */' }, 'MATH_RANDOM', 0, 0, 'init'],
  [
    'Math.random at the top level',
    { top: 'const w = Math.random(); /* SITE */', map: 'return w;' },
    'MATH_RANDOM',
    1,
    0,
    'map',
  ],
  [
    'Math.random in a package',
    { top: "import { roll } from 'dice';", map: 'return roll(); /* SITE */' },
    'MATH_RANDOM',
    1,
    0,
    'map',
  ],
] as const;

export const sound = [
  ['a cache of the data', { map: 'return (this.norm ??= data[0] * 2) + input[0];' }],
  [
    'a memo in the module',
    {
      top: 'const memo = new Map();',
      map: 'const k = input[0]; if (!memo.has(k)) memo.set(k, k * k); return memo.get(k);',
    },
  ],
  [
    'a large scratch buffer that all partitions return',
    {
      top: 'const out = new Float64Array(20_000);',
      map: 'return out.fill(data[0] + input[0]);',
      update: 'total = total[7]',
    },
  ],
  [
    'context.random',
    {
      load: 'return [context.random()];',
      map: 'return data[0] + context.random();',
      update: 'total += context.random()',
    },
  ],
  ['a whole snapshot', { mapper: keepsA, map: 'return (this.a += input[0]);' }],
  [
    'an update that changes its input, state and total',
    {
      map: 'return [input[0]];',
      reduce: 'concat',
      update: 'input[0]++; state.seen.push(total.pop()); total = state.seen.length + input[0] + total.length',
    },
  ],
  [
    'a reducer that changes its operands',
    {
      map: 'return (this.own ??= [index]);',
      reduce: '(a, b) => (a.push(b.pop(), ...b), a)',
      update: 'total = total.length',
    },
  ],
  [
    'timings and attempts in metrics and logs',
    {
      map: 'context.logger.info({ at: new Date(), n: context.attempt }); return 1;',
      update: 'if (round < 3) return next([total], { metrics: { at: performance.now() } })',
    },
  ],
  [
    'fixed dates',
    {
      map: 'const day = new Date(round); return day instanceof Date ? [day] : 0;',
      reduce: 'concat',
      update: 'total = +total[0]',
    },
  ],
  ['a package that draws to no effect', { top: "import { roll } from 'dice';", map: 'roll(); return 1;' }],
  ['NaN, and mappers with nothing to say', { map: 'return index === 1 ? NaN : undefined;' }],
  ['a dispose that throws', { mapper: "dispose() { throw new Error('late'); }" }],
] as const;
