// A program that uses the library: two runs at once, one with a placement of its own. It prints where each ran.
import { run, ssh } from 'imru/driver';
import drift from './drift.js';

const hosts = ['host1 slots=2', { host: 'host2', slots: 1 }];
const last = { place: (count, loads) => Array(count).fill(loads.at(-1).name) };

async function runOn(runtime) {
  let used;
  const onEvent = (event) => event.type === 'attempt' && (used = event.placement.map(({ host }) => host));
  const { resultHash } = await run(drift, { runtime, evaluators: 1, spares: 0, onEvent });
  return { resultHash, used };
}

console.log(JSON.stringify(await Promise.all([ssh({ hosts }), ssh({ hosts, placement: last })].map(runOn))));
