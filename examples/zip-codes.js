// Clusters the US zip codes twice, killing an evaluator the second time, and compares the results.
import { fileURLToPath } from 'node:url';
import { run } from 'imru/driver';
import { kmeans } from 'imru/ml';

const file = fileURLToPath(new URL('../node_modules/vega-datasets/data/zipcodes.csv', import.meta.url));
const params = { file, columns: ['latitude', 'longitude'], k: 8 };
const failures = [];

console.log('Clustering the US zip codes on 2 evaluator processes.');
const clean = await run(kmeans, { params, evaluators: 2 });
console.log(`  ${clean.result.rows} rows, ${clean.rounds} rounds\n`);

console.log('Again on 4, killing one of them in round 5.');
const recovered = await run(kmeans, { params, evaluators: 4, fault: ['kill:task=1,at=map,call=5'], onEvent: show });
const { attempts, failedEvaluators, lostTasks } = recovered.counts;
console.log(`  ${attempts} attempts, ${failedEvaluators} evaluator killed, ${lostTasks} tasks lost and run again\n`);

const { centers, sizes } = recovered.result;
const line = (...cells) => console.log(cells.map((cell) => String(cell).padStart(11)).join(''));
line('latitude', 'longitude', 'zip codes');
centers.forEach(([latitude, longitude], i) => line(latitude.toFixed(3), longitude.toFixed(3), sizes[i]));

console.log(`\nclean run      ${clean.resultHash}\nrecovered run  ${recovered.resultHash}`);
if (failedEvaluators === 0) fail('No evaluator was killed.');
else if (recovered.resultHash !== clean.resultHash) fail('The hashes differ.');
else console.log('The hashes are equal: the same bits.');

function show(event) {
  if (event.type === 'round') {
    const { inertia } = event.metrics ?? {};
    console.log(
      `  round ${event.round}: ${inertia === undefined ? 'choosing a start' : `inertia ${inertia.toFixed(0)}`}`,
    );
  } else if (event.type === 'failure') {
    // Rounds are reported in batches, so some that finished earlier may still follow.
    failures.push(event.message);
  } else if (event.type === 'attempt') {
    for (const message of failures.splice(0)) console.log(`  FAILURE: ${message}`);
    const pids = event.placement.map(({ pid }) => pid).join(', ');
    console.log(
      `  ${event.attempt === 0 ? 'started' : `recovered after round ${event.afterRound}`} on processes ${pids}`,
    );
  }
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}
