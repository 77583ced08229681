// A program that uses a fleet on the runtime that it is given. It prints what each run did, and then closes the fleet or
// waits to be killed.
import { utimesSync, writeFileSync } from 'node:fs';
import { kubernetes, openFleet, slurm, ssh } from 'imru/driver';
import keeper from '../../functional/jobs/keeper.js';

const [where, ending] = process.argv.slice(2);
const runtime = { ssh: ssh({ hosts: ['host1 slots=1', 'host2 slots=1'] }), slurm: slurm(), kubernetes: kubernetes() }[
  where
];
const fleet = await openFleet({ runtime, evaluators: 2, spares: 0 });
const file = 'number';
const told = [];

function write(text) {
  writeFileSync(file, text);
  utimesSync(file, 1e9, 1e9);
}

async function tell(begin, cancelAt) {
  const controller = new AbortController();
  const seen = { loads: 0 };
  const onEvent = ({ type, message, placement }) => {
    if (message === 'load') seen.loads++;
    if (placement) seen.places = placement.map(({ host, pid }) => `${host} ${pid}`);
    if (type === cancelAt) controller.abort();
  };
  const { status, resultHash } = await begin({ onEvent, signal: controller.signal }).catch((error) => error.report);
  told.push({ status, resultHash, ...seen });
}

const run = (params, options, cancelAt) =>
  tell((hooks) => fleet.run(keeper, { params: { file, ...params }, ...options, ...hooks }), cancelAt);

write('11');
await run({});
if (ending === 'close') {
  await run({ rate: 2 });
  await run({ rounds: 40, paceMs: 50 }, { runId: 'cancelled' }, 'round');
  await tell((hooks) => fleet.resume('cancelled', hooks));
  write('22');
  await run({});
  await run({}, { fault: 'kill:task=3,at=map,call=2' });
  await run({ rate: 3 });
  await fleet.close();
}
console.log(JSON.stringify(told));
