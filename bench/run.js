// Contenders take turns, since a machine's speed drifts from minute to minute. Figures are medians over the turns.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { reportBalance } from './balance.js';
import { COMPARISONS } from './comparisons.js';
import { reportFleet } from './fleet.js';
import { reportHeavy } from './heavy.js';
import { reportMl } from './ml.js';
import { writePages } from './page.js';
import { ONE_TURN, peerVersions } from './peer.js';
import { reportScale } from './scale.js';
import { short } from './statistics.js';
import { comparisonTable } from './table.js';
import { reportHalving } from './halving.js';
import { reportTpe } from './tpe.js';
import { reportTrace } from './trace.js';
import { reportTreeAccuracy } from './tree-accuracy.js';

/** Measurements with a table of their own, which each returns as Markdown. */
const REPORTS = {
  fleet: reportFleet,
  scale: reportScale,
  heavy: reportHeavy,
  balance: reportBalance,
  trace: reportTrace,
  ml: reportMl,
  accuracy: reportTreeAccuracy,
  tpe: reportTpe,
  halving: reportHalving,
};
/** These take minutes, and say how good a result is, which does not depend on the machine. */
const ONLY_WHEN_NAMED = ['accuracy', 'halving'];
const LAST_RUN = new URL('last-run.json', import.meta.url);

const ids = [...COMPARISONS.map(({ id }) => id), ...Object.keys(REPORTS)];
const names = (text) => text.toLowerCase().split(',');
const command = new Command('npm run bench --')
  .addArgument(
    new Argument('[parts...]', `what to measure (default: all but ${ONLY_WHEN_NAMED.join(', ')})`).choices(ids),
  )
  .option('--turns <n>', 'how often each contender runs (default: 3, or 2 for long commands)', (text) =>
    Math.max(1, parseInt(text, 10) || 1),
  )
  .option('--only <words>', 'run imru, and the contenders with one of these in their names, such as mpi,ray', names)
  .option('--without <words>', 'leave out the contenders with one of these in their names', names, [])
  .option('--write', 'put the figures in the docs; named parts replace their own in the last written run')
  .parse();
const flags = command.opts();

// With extra certificates, every Node 20 process starts 0.1 s later. That is a site's setting, and not Node's default.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.IMRU_HOME = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(process.env.IMRU_HOME, { recursive: true, force: true }));

function takesPart(name) {
  const isNamed = (words) => words.some((word) => name.toLowerCase().includes(word));
  return name === 'imru' || ((!flags.only || isNamed(flags.only)) && !isNamed(flags.without));
}

/** A contender gives its milliseconds, or `{ ms, remark }`. */
async function takeTurns({ id, contenders, turns = 3, oneTurn = ONE_TURN }) {
  const engines = Object.keys(contenders)
    .filter(takesPart)
    .map((name) => ({ name, times: [] }));
  for (let turn = 1; turn <= (flags.turns ?? turns); turn++) {
    for (const engine of engines.filter(({ name }) => turn === 1 || !oneTurn.includes(name))) {
      const answer = await contenders[engine.name]();
      const { ms, remark } = typeof answer === 'number' ? { ms: answer } : answer;
      engine.times.push(ms);
      engine.remark ??= remark;
      console.error(`${id}, turn ${turn}: ${engine.name} ${short(ms)} ms`);
    }
  }
  return engines;
}

async function compare(comparison) {
  const { title, counts, unit, headline, unavailable } = comparison;
  if (unavailable) {
    console.error(`Left out: ${title}, as ${unavailable}.`);
    return undefined;
  }
  try {
    await comparison.open?.();
    return { title, counts, unit, headline, engines: await takeTurns(comparison) };
  } finally {
    await comparison.close?.();
  }
}

const isAll = command.args.length === 0;
const parts = ids.filter((id) => (isAll ? !ONLY_WHEN_NAMED.includes(id) : command.args.includes(id)));
const amends = flags.write && !isAll;
const results = amends && existsSync(LAST_RUN) ? JSON.parse(readFileSync(LAST_RUN, 'utf8')) : {};
// The comparisons share one table, which some of them alone would cut short.
if (amends && parts.some((id) => !(id in REPORTS)) && !COMPARISONS.some(({ id }) => results[id])) {
  command.error('There is no run to amend; run `npm run bench -- --write` first.');
}

for (const id of parts) {
  const before = performance.now();
  try {
    results[id] = await (REPORTS[id]?.() ?? compare(COMPARISONS.find((it) => it.id === id)));
    if (flags.write) writeFileSync(LAST_RUN, JSON.stringify(results));
  } catch (error) {
    // The other parts' minutes of work are still worth having.
    console.error(`${id} failed:`, error);
    process.exitCode = 1;
  }
  console.error(`${id} took ${short((performance.now() - before) / 1000)} s`);
}

const comparisons = COMPARISONS.flatMap(({ id }) => results[id] ?? []);
const reports = Object.fromEntries(Object.entries(results).filter(([id]) => id in REPORTS));
const hardware = `${cpus().length} cores (${cpus()[0].model.trim()}) and ${Math.round(totalmem() / 2 ** 30)} GiB`;
const machine = `Measured on ${hardware}, with Node ${process.versions.node}`;
const tables = [...(comparisons.length > 0 ? [comparisonTable(comparisons)] : []), ...Object.values(reports)];
console.log([`${machine}.`, ...tables].join('\n\n'));
if (flags.write) await writePages({ machine: `${machine}, ${await peerVersions()}.`, comparisons, reports });
