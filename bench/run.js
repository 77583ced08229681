// npm run bench -- [COMPARISON...] [--turns N] [--peers NAME,NAME]
// Contenders take turns, since a machine's speed drifts from minute to minute. Figures are medians over the turns.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { COMPARISONS } from './comparisons.js';
import { median, short } from './statistics.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { turns: { type: 'string', default: '3' }, peers: { type: 'string' } },
});
const ids = COMPARISONS.map(({ id }) => id);
const unknown = positionals.find((id) => !ids.includes(id));
if (unknown || !(Number(flags.turns) >= 1)) {
  console.error(`usage: npm run bench -- [${ids.join(' | ')}]... [--turns N] [--peers Ray,Dask]`);
  process.exit(2);
}
const takesPart = (name) =>
  name === 'imru' || (flags.peers?.toLowerCase().split(',').includes(name.toLowerCase()) ?? true);

process.env.IMRU_HOME = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(process.env.IMRU_HOME, { recursive: true, force: true }));

async function measure({ id, contenders }) {
  const figures = new Map(
    Object.keys(contenders)
      .filter(takesPart)
      .map((name) => [name, []]),
  );
  for (let turn = 1; turn <= Number(flags.turns); turn++) {
    for (const [name, times] of figures) {
      times.push(await contenders[name]());
      console.error(`${id}, turn ${turn}: ${name} ${short(times.at(-1))} ms`);
    }
  }
  return figures;
}

function verdict(ours, theirs) {
  return theirs >= ours ? `${short(theirs / ours)}× faster` : `**${short(ours / theirs)}× slower**`;
}

const rows = [];
for (const comparison of COMPARISONS.filter(({ id }) => positionals.length === 0 || positionals.includes(id))) {
  const figures = await measure(comparison);
  for (const [name, times] of figures) {
    const spread = `${short(Math.min(...times))}–${short(Math.max(...times))}`;
    const ratio = name === 'imru' ? '' : verdict(median(figures.get('imru')), median(times));
    rows.push([name === 'imru' ? comparison.title : '', name, short(median(times)), spread, ratio]);
  }
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}, ${flags.turns} turns\n`);
console.log('| Work | Engine | Median, ms | Range, ms | imru is |\n| --- | --- | --: | --: | --- |');
for (const row of rows) console.log(`| ${row.join(' | ')} |`);
