import { parseFault } from '#protocol/faults.js';
import { wideScenario } from './scenario.js';
import { World } from './world.js';

/** What one more round, and one killed mapper, add to a clean run. Heartbeats are left out. */
export async function measureTraffic(evaluators) {
  const base = wideScenario(evaluators);
  const trafficOf = async (changes) => (await new World(0, { scenario: { ...base, ...changes } }).run()).traffic;
  const clean = await trafficOf({});
  const addedBy = async (changes) =>
    Object.fromEntries(Object.entries(await trafficOf(changes)).map(([name, total]) => [name, total - clean[name]]));
  return {
    round: await addedBy({ params: { ...base.params, rounds: base.params.rounds + 1 } }),
    recovery: await addedBy({ faults: [parseFault('kill:task=1,at=map,call=2', evaluators)] }),
  };
}
