import { expect, test } from 'vitest';
import { wideScenario } from './scenario.js';
import { World } from './world.js';

test('three runs side by side all end, under a limit that leaves room for one', async () => {
  const small = wideScenario(3);
  const scenario = {
    ...small,
    settings: { ...small.settings, launchTimeoutMs: Infinity },
    fleet: { runs: [0, 1, 2].map(() => ({ share: 1, overlaps: true, pauseMs: 0 })) },
    scheduler: { fewest: 2, places: 2 },
    strikes: Array(4).fill('pre-emption'),
    strikeGap: 40,
  };
  let recalls = 0;
  for (let seed = 1; seed <= 40; seed++) {
    const { counted } = await new World(seed, { scenario }).run();
    expect(counted).not.toHaveProperty('LAUNCH_FAILED');
    recalls += counted.recall ?? 0;
  }
  expect(recalls).toBeGreaterThan(20);
});
