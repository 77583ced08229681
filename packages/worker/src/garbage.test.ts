import { getHeapStatistics } from 'node:v8';
import { expect, test } from 'vitest';
import { Garbage } from './garbage.js';

const MIB = 1024 * 1024;

test('small rounds wait for nothing', () => {
  const garbage = new Garbage();
  garbage.onReceived([new Uint8Array(1000)]);
  expect(garbage.endRound()).toBeUndefined();
});

test("large rounds' buffers do not pile up", async () => {
  const garbage = new Garbage();
  const held = [];
  for (let round = 0; round < 4; round++) {
    garbage.onReceived([new Uint8Array(8 * MIB)]);
    await garbage.endRound();
    held.push(getHeapStatistics().external_memory);
  }
  expect(held.at(-1) - held[0]).toBeLessThan(16 * MIB);
});
