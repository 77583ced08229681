import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { defineJob, sum } from '#api';
import { encodeValue, packValue } from '#engine/codec.js';
import { createLogger } from '#engine/logging.js';
import { FrameKind, encodeFrame } from '#protocol/frame.js';
import { postParcel } from '#protocol/parcels.js';
import { planRoutes } from '#protocol/routes.js';
import { Evaluator } from './evaluator.js';

test("a late frame of an earlier run is not taken for this run's, whose sender, attempt and round it shares", async () => {
  const inputs = [];
  class Note {
    map(input) {
      return inputs.push(input);
    }
  }
  const job = defineJob({ module: import.meta.url, map: Note, reduce: sum, update: Note });
  const ignore = () => {};
  const evaluator = new Evaluator({
    logger: createLogger(ignore),
    now: () => 0,
    tell: ignore,
    enter: ignore,
    connect: () => ({ send: ignore, close: ignore }),
    loadJob: () => Promise.resolve(job),
  });
  const nothing = encodeValue(undefined, 'nothing');
  const { routes } = planRoutes({ update: 0, owners: [1], hostOf: () => 'host' }).get(1);
  const start = { evaluator: 1, attempt: 0, routes, peers: [[0, 'address']], faults: [], announceUntilRound: 0 };
  await evaluator.onMessage({ type: 'setup', run: 7, params: nothing, partitions: 1, seed: 0, chunkBytes: 64 });
  await evaluator.onMessage({ type: 'start-mappers', ...start, partitions: [{ index: 0, part: nothing }], round: 0 });

  for (const run of [6, 7]) {
    const address = { kind: FrameKind.input, flags: 0, attempt: 0, round: 1, start: 0, end: 0 };
    postParcel(packValue(`of run ${run}`, 'input'), address, 64, (frame) =>
      evaluator.onFrame(encodeFrame({ run, sender: 0 }, frame, 0)),
    );
  }
  await setImmediate();
  expect(inputs).toEqual(['of run 7']);
});
