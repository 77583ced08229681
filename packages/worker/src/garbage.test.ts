import { getHeapStatistics } from 'node:v8';
import { expect, test } from 'vitest';
import { Garbage } from './garbage.js';

const MIB = 1024 * 1024;

test('small rounds wait for nothing', () => {
  const garbage = new Garbage();
  expect(garbage.endRound(1000)).toBeUndefined();
});

test("large rounds' buffers do not pile up", async () => {
  const garbage = new Garbage();
  const held = [];
  for (let round = 0; round < 4; round++) {
    await garbage.endRound(new Uint8Array(8 * MIB).length);
    held.push(getHeapStatistics().external_memory);
  }
  expect(held.at(-1) - held[0]).toBeLessThan(16 * MIB);
});
