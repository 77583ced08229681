// V8 compiles a function when it is first called, which is most of the time that a new evaluator takes to its first round.
// A spare has time for that beforehand. It must not run the job's code, so it runs a round of a job of its own.
import { defineJob } from '#api/job.js';
import { sum } from '#api/reducers.js';
import { done, next } from '#api/steps.js';
import { encodeValue } from '#engine/codec.js';
import { decodeMessage, encodeMessage } from '#protocol/message-codec.js';
import type { DriverMessage, EvaluatorMessage, Setup } from '#protocol/messages.js';
import { planRoutes } from '#protocol/routes.js';
import { Evaluator } from './evaluator.js';
import type { Ports } from './ports.js';

const [UPDATE, MAPPER] = [0, 1];

class Echo {
  map(input: Float64Array): Float64Array {
    return input;
  }
}

class OneRound {
  initialize() {
    return next(new Float64Array(1));
  }

  update() {
    return done(0);
  }
}

/** Takes two evaluators, in memory, through a run with the settings of `setup`. Nothing of it leaves the process. */
export async function rehearse(real: Ports, setup: Setup): Promise<void> {
  // With `configure`, the classes are built by containers, as a job's may be.
  const job = defineJob({ module: setup.job.module, map: Echo, reduce: sum, update: OneRound, configure() {} });
  let awaited: { type: EvaluatorMessage['type']; resolve(): void } | undefined;
  const ports: Ports = {
    ...real,
    memory: undefined,
    mark: undefined,
    openFiles: undefined,
    loadJob: () => Promise.resolve(job),
    enter() {},
    disposing: (work) => work(),
    tell(message) {
      encodeMessage(message);
      if (message.type === 'failed') throw new Error(`the rehearsal failed: ${message.failure.thrown.message}`);
      if (message.type === awaited?.type) awaited.resolve();
    },
    connect: () => ({
      send: (peer, parts) => queueMicrotask(() => evaluators[peer]!.onFrame(parts.map((part) => Buffer.from(part)))),
      close() {},
    }),
  };
  const evaluators = [new Evaluator(ports), new Evaluator(ports)];
  const ask = async (id: number, message: DriverMessage, type: EvaluatorMessage['type']): Promise<void> => {
    const answer = new Promise<void>((resolve) => (awaited = { type, resolve }));
    await Promise.all([answer, evaluators[id]!.onMessage(decodeMessage<DriverMessage>(encodeMessage(message))!)]);
  };

  const plans = planRoutes({ update: UPDATE, owners: [MAPPER], hostOf: () => '' }, undefined);
  const startOf = (evaluator: number) => {
    const { routes, peers } = plans.get(evaluator)!;
    const addresses = [...peers].map((peer): [number, string] => [peer, '']);
    return { evaluator, attempt: 0, routes, peers: addresses, faults: [], announceUntilRound: 1 };
  };
  const part = encodeValue(undefined, 'nothing');
  const own = { ...setup, job: { ...setup.job, code: '' }, params: part, partitions: 1, hold: undefined, spare: false };
  for (const id of [UPDATE, MAPPER]) await ask(id, own, 'online');
  await ask(MAPPER, { ...startOf(MAPPER), type: 'start-mappers', partitions: [{ index: 0, part }], round: 0 }, 'ready');
  await ask(UPDATE, { ...startOf(UPDATE), type: 'start-update', from: 'initialize', lapMs: 0 }, 'ready');
  await ask(UPDATE, { type: 'go', attempt: 0 }, 'done');
  for (const id of [UPDATE, MAPPER]) await ask(id, { type: 'close', save: false }, 'closed');
}
