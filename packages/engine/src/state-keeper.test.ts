import { expect, test } from 'vitest';
import { next } from '#api';
import { createEventLogger } from './logging.js';
import { UpdateTask, decodePosition, encodePosition } from './update-task.js';

const large = () => new Float64Array(200_000);

/** The positions after each of five rounds. With `recover`, each round has a new task and a checkpoint's position. */
async function play(update, recover = false) {
  const scope = {
    job: { update },
    params: {},
    partitions: 1,
    seed: 0,
    attempt: 0,
    logger: createEventLogger(() => {}),
  };
  let task = await UpdateTask.create(scope);
  let { position } = await task.initialize();
  const seen = [];
  for (let round = 1; round <= 5; round++) {
    if (recover) [task, position] = [await UpdateTask.create(scope), decodePosition(encodePosition(position))];
    ({ position } = await task.update(undefined, position));
    const { input, state } = position;
    seen.push({ buffer: state.a.buffer, values: [input?.[0] ?? input, state.a[0], state.b?.[0]] });
  }
  return seen;
}

class Start {
  initialize() {
    return next(0, { state: { a: large() } });
  }
}

test.each([
  ['omitted', () => next(0)],
  ['given back in a new record', ({ a }) => next(0, { state: { a } })],
])('a large array of a state that is %s is not copied, and keeps a change in place', async (_, step) => {
  const seen = await play(
    class extends Start {
      update(_, { state, logger }) {
        this.logger = logger;
        state.a[0]++;
        return step(state);
      }
    },
  );
  expect(new Set(seen.map(({ buffer }) => buffer)).size).toBe(1);
  expect(seen.map(({ values }) => values[1])).toEqual([1, 2, 3, 4, 5]);
});

/** Adds to the array in place, and gives by how much it then differs from the one that was kept. */
function change(state, kept) {
  const before = kept ?? state.a.slice();
  state.a[0] += 2;
  return next(state.a[0] - before[0]);
}

const SHARERS = {
  'the input': class extends Start {
    update(_, { input, state }) {
      if (input) input[0] += 10;
      state.a[0]++;
      return next(state.a);
    }
  },
  'another field of the state': class extends Start {
    update(_, { state }) {
      const b = state.b ?? large();
      b[0] += 10;
      state.a[0]++;
      return next(0, { state: { a: state.a, b: state.a } });
    }
  },
  'a view, deep in a field of the update function': class extends Start {
    update(_, { state }) {
      const step = change(state, this.kept?.get('a')[0]);
      this.kept = new Map([['a', [state.a.subarray(0, 1)]]]);
      return step;
    }
  },
  'a private field': class extends Start {
    #kept;
    update(_, { state }) {
      const step = change(state, this.#kept);
      this.#kept = state.a;
      return step;
    }
  },
  'a closure in a field': class extends Start {
    update(_, { state }) {
      const step = change(state, this.kept?.());
      this.kept = () => state.a;
      return step;
    }
  },
  'a WeakMap in a field': class extends Start {
    kept = new WeakMap();
    update(_, { state }) {
      const step = change(state, this.kept.get(this));
      this.kept.set(this, state.a);
      return step;
    }
  },
  'a promise in a field': class extends Start {
    async update(_, { state }) {
      const step = change(state, await this.kept);
      this.kept = Promise.resolve(state.a);
      return step;
    }
  },
  'a buffer that the job reuses': class extends Start {
    scratch = large();
    update(_, { state }) {
      this.scratch[0] = 1;
      this.scratch[0] += 2 * state.a[0];
      return next(0, { state: { a: this.scratch } });
    }
  },
  'a field that is put on the array': class extends Start {
    update(_, { state }) {
      state.a.calls = (state.a.calls ?? 0) + 1;
      return next(state.a.calls);
    }
  },
};

test.each(Object.keys(SHARERS))('a state that is shared with %s acts as it does after a recovery', async (name) => {
  const valuesOf = async (recover) => (await play(SHARERS[name], recover)).map(({ values }) => values);
  expect(await valuesOf(false)).toEqual(await valuesOf(true));
});
