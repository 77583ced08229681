import { Command, InvalidArgumentError } from 'commander';
import { runSeeds } from './seeds.js';
import { measureTraffic } from './traffic.js';
import { World } from './world.js';

function whole(text) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const options = new Command('npm run simulate --')
  .description('Runs the real driver core and evaluators through seeded faults, in simulated time.')
  .option('--seed <n>', 'replay one seed, with a trace', whole)
  .option('--frames', "add the evaluators' frames to the trace")
  .option('--seeds <count>', 'how many seeds to run', whole, 2000)
  .option('--from <n>', 'the first of them', whole, 1)
  .option('--traffic', 'print the messages of a round and of a recovery, on 10 to 1,000 evaluators')
  .parse()
  .opts();

if (options.seed !== undefined) {
  await new World(options.seed, { print: console.log, frames: options.frames }).run();
  console.log(`seed ${options.seed} passed`);
} else if (options.traffic) {
  const rows = {};
  for (const evaluators of [10, 100, 1000]) {
    for (const [what, traffic] of Object.entries(await measureTraffic(evaluators))) {
      rows[`a ${what} on ${evaluators} evaluators`] = traffic;
    }
  }
  console.table(rows);
} else {
  const { counted, failures } = await runSeeds(options.from, options.seeds, console.log);
  console.table(Object.fromEntries(Object.entries(counted).sort(([a], [b]) => a.localeCompare(b))));
  console.log(`${failures.length} of ${options.seeds} seeds failed, in ${Math.round(process.uptime())} s`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
