import { setImmediate } from 'node:timers/promises';
import { World } from './world.js';

/** Runs `count` seeds. It returns how often each thing happened in them, and a line for each seed that failed. */
export async function runSeeds(first, count, onFailure = () => {}) {
  const counted = {};
  const failures = [];
  for (let seed = first; seed < first + count; seed++) {
    const world = new World(seed);
    await world.run().catch((error) => {
      failures.push(`${error.message.split('\n')[0]}; replay it with: npm run simulate -- --seed ${seed}`);
      onFailure(failures.at(-1));
    });
    for (const [kind, times] of Object.entries(world.counted)) counted[kind] = (counted[kind] ?? 0) + times;
    // A world never returns to the event loop, and weak references hold their targets until something does.
    await setImmediate();
  }
  return { counted, failures };
}
