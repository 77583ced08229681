import { expect, test } from 'vitest';
import { Attempt, Logger, Params, Partition, inject } from '#api';
import { createEventLogger } from './logging.js';
import { Instance } from './scope.js';

const partition = { index: 2, count: 4, descriptor: 'part' };

function build(type, { configure, onLog = () => {} } = {}) {
  const params = { sizes: [2, 1] };
  const scope = { job: { configure }, params, partitions: 4, seed: 0, attempt: 3, logger: createEventLogger(onLog) };
  return Instance.build(type, ['map'], scope, partition);
}

/** A class whose constructor's parameters are decorated with `tokens`. */
function injected(...tokens) {
  class Mapper {
    constructor(...given) {
      this.given = given;
    }

    map() {}
  }
  tokens.forEach((token, i) => inject(token)(Mapper, undefined, i));
  return Mapper;
}

test('the four tokens are bound, and the logger knows its task', async () => {
  const logs = [];
  const { value } = await build(injected(Params, Partition, Attempt, Logger), { onLog: (event) => logs.push(event) });
  expect(value.given.slice(0, 3)).toEqual([{ sizes: [2, 1] }, partition, 3]);
  value.given[3].warn({ rows: 1 }, 'few');
  expect(logs).toEqual([{ type: 'log', task: 2, level: 'warn', message: 'few', fields: { rows: 1 } }]);
});

test('params cannot be changed', async () => {
  const { params } = (await build(injected())).context(1);
  expect(() => params.sizes.push(3)).toThrow(TypeError);
});

test('each instance has its own singletons, which may be asynchronous and are deactivated with it', async () => {
  let made = 0;
  const closed = [];
  const configure = (container) =>
    container
      .bind('service')
      .toDynamicValue(async () => ({ id: made++ }))
      .inSingletonScope()
      .onDeactivation(({ id }) => void closed.push(id));
  const type = injected('service');
  type.prototype.dispose = () => Promise.reject(new Error('dispose failed'));
  const [first, second] = [await build(type, { configure }), await build(type, { configure })];
  expect([first.value.given, second.value.given]).toEqual([[{ id: 0 }], [{ id: 1 }]]);
  await expect(second.dispose()).rejects.toThrow('dispose failed');
  expect(closed).toEqual([1]);
});

class Undecorated {
  constructor(params) {
    this.sizes = params.sizes;
  }

  map() {}
}

test('plain JavaScript can bind a class itself', async () => {
  const configure = (container) => container.bind(Undecorated).toResolvedValue((p) => new Undecorated(p), [Params]);
  expect((await build(Undecorated, { configure })).value.sizes).toEqual([2, 1]);
});

test.each([
  ['an unbound token', injected('missing'), /cannot build Mapper; .*`configure`[^]*missing/],
  ['a parameter without @inject', Undecorated, /cannot build Undecorated; mark each constructor parameter/],
  ['a missing method', class Empty {}, /class Empty needs a method map\(\)/],
])('%s is a mistake in the job', async (_, type, message) => {
  await expect(build(type)).rejects.toMatchObject({ code: 'BAD_JOB', message: expect.stringMatching(message) });
});

test("a constructor's exception is passed on as it is", async () => {
  const error = new RangeError('own');
  class Throwing {
    constructor() {
      throw error;
    }
  }
  await expect(build(Throwing)).rejects.toBe(error);
});

test('a class that asks for nothing has nothing to dispose of, unless it has dispose() or the job has configure', async () => {
  class Plain {
    map() {}
  }
  class Disposable extends Plain {
    dispose() {}
  }
  const built = [
    build(Plain),
    build(Disposable),
    build(Plain, { configure() {} }),
    build(class extends injected(Attempt) {}),
  ];
  expect((await Promise.all(built)).map(({ needsDisposal }) => needsDisposal)).toEqual([false, true, true, true]);
});
