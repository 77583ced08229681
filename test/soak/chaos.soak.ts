import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, start } from '../functional/harness.js';

test('a short chaos run ends with no hang and no changed bit', async () => {
  const args = [join(root, 'test/chaos/main.js'), '--kills', '16', '--seed', '1'];
  const { code, stdout, stderr } = await start(process.execPath, args).ended;
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /walk\.js: same bits[^]*walk-with-momentum\.js: same bits[^]*a fleet: same bits[^]*moves: same bits/,
  );
  expect(stdout).toMatch(/torn writes: same bits[^]*"tornWrite":[1-9]/);
});
