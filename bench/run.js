// Contenders take turns, since a machine's speed drifts from minute to minute. Figures are medians over the turns.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { printBalance } from './balance.js';
import { COMPARISONS } from './comparisons.js';
import { printFleet } from './fleet.js';
import { printMl } from './ml.js';
import { plot } from './plot.js';
import { printScale } from './scale.js';
import { short } from './statistics.js';
import { printTable } from './table.js';
import { printTpe } from './tpe.js';
import { printTrace } from './trace.js';
import { printTreeAccuracy } from './tree-accuracy.js';

/** Measurements of imru alone, each of which prints its own table. */
const REPORTS = {
  fleet: printFleet,
  scale: printScale,
  balance: printBalance,
  ml: printMl,
  accuracy: printTreeAccuracy,
  trace: printTrace,
  tpe: printTpe,
};

const ids = [...COMPARISONS.map(({ id }) => id), ...Object.keys(REPORTS)];
const command = new Command('npm run bench --')
  .addArgument(new Argument('[parts...]', 'what to measure (default: all)').choices(ids))
  .option('--turns <n>', 'how often each contender runs', (text) => Math.max(1, parseInt(text, 10) || 1), 3)
  .option(
    '--without <names>',
    'contenders to leave out, such as MLlib,PySpark',
    (text) => text.toLowerCase().split(','),
    [],
  )
  .option('--plot <file>', 'write the ratios as SVG too')
  .parse();
const flags = command.opts();
const isWanted = (id) => command.args.length === 0 || command.args.includes(id);

// With extra certificates, every Node 20 process starts 0.1 s later. That is a site's setting, and not Node's default.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.IMRU_HOME = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(process.env.IMRU_HOME, { recursive: true, force: true }));

async function measure({ id, contenders }) {
  const names = Object.keys(contenders).filter(
    (name) => name === 'imru' || !flags.without.includes(name.toLowerCase()),
  );
  const figures = new Map(names.map((name) => [name, []]));
  for (let turn = 1; turn <= flags.turns; turn++) {
    for (const [name, times] of figures) {
      times.push(await contenders[name]());
      console.error(`${id}, turn ${turn}: ${name} ${short(times.at(-1))} ms`);
    }
  }
  return figures;
}

const results = [];
for (const comparison of COMPARISONS.filter(({ id }) => isWanted(id))) {
  if (comparison.unavailable) {
    console.log(`Left out: ${comparison.title}, as ${comparison.unavailable}.`);
    continue;
  }
  try {
    await comparison.open?.();
    results.push({ title: comparison.title, figures: await measure(comparison) });
  } finally {
    await comparison.close?.();
  }
}
if (results.length > 0) printTable(results, flags.turns);
if (flags.plot) writeFileSync(flags.plot, plot(results));

for (const [id, print] of Object.entries(REPORTS)) {
  if (!isWanted(id)) continue;
  console.log();
  await print();
}
