// The docs' measured tables lie between `<!-- bench: NAME -->` and `<!-- /bench -->`, and are written from a run's results.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { plot } from './plot.js';
import { comparisonTable, headlineTable } from './table.js';

const PAGES = ['README.md', 'docs/performance.md'];
const BLOCK = /(<!-- bench: ([\w-]+) -->\n)[^]*?(<!-- \/bench -->)/g;

const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

/** A block for which nothing was measured stays as it is. */
export async function writePages({ machine, comparisons, reports }) {
  const blocks = { machine, ...reports };
  if (comparisons.length > 0) {
    Object.assign(blocks, { peers: comparisonTable(comparisons), headline: headlineTable(comparisons) });
    writeFileSync(pathOf('docs/performance.svg'), plot(comparisons));
  }
  for (const filepath of PAGES.map(pathOf)) {
    const text = readFileSync(filepath, 'utf8').replace(BLOCK, (old, opening, name, closing) =>
      blocks[name] ? `${opening}\n${blocks[name]}\n\n${closing}` : old,
    );
    writeFileSync(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
  }
}
