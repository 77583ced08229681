// node examples/weather/train.js model.json
// Learns what kind of day it was in Seattle (sun, rain, fog, …) from NOAA's table as it is: a date and four numbers.
import { fileURLToPath } from 'node:url';
import { run } from 'imru/driver';
import { gbt, saveModel } from 'imru/ml';

const [out = 'model.json'] = process.argv.slice(2);
const file = fileURLToPath(new URL('../../node_modules/vega-datasets/data/seattle-weather.csv', import.meta.url));
const params = { file, label: 'weather', depth: 3, validateFraction: 0.2, patience: 5 };

const { result, metrics } = await run(gbt, { params, keep: false });
await saveModel(out, { kind: 'gbt', result });
console.log(`Saved ${out}. It is right on ${(100 * metrics.validationAccuracy).toFixed(1)}% of the held-out days.`);
