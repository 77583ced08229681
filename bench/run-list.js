// How the list of runs does at 2,000 runs of 200 rounds: `node bench/run-list.js`. It needs chromium.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serveDashboard } from '#dashboard/server/serve.js';
import { openFleet } from '#driver';
import { launchChromium } from './chromium.js';
import { short } from './statistics.js';

const [RUNS, COPIES] = [10, 200];
const path = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

const home = mkdtempSync(join(tmpdir(), 'bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
const fleet = await openFleet({ evaluators: 1 });
for (let i = 0; i < RUNS; i++) {
  const folderOf = (copy) => join(home, 'runs', `r${i}-${copy}`);
  await fleet.run(path('test/functional/jobs/walk.js'), {
    home,
    runId: `r${i}-0`,
    params: { rounds: 200, dims: 8 + i },
  });
  // The list reads neither of the two largest files.
  const filter = (file) => !/bundle|trace/.test(file);
  for (let copy = 1; copy < COPIES; copy++) cpSync(folderOf(0), folderOf(copy), { recursive: true, filter });
}
await fleet.close();

async function time(what, act) {
  const start = performance.now();
  await act();
  console.log(`| ${what} | ${short(performance.now() - start)} |`);
}

const [browser, dashboard] = await Promise.all([launchChromium(), serveDashboard(home)]);
const page = await browser.newPage();
const shown = (text) => page.waitForFunction((wanted) => document.body.innerText.includes(wanted), text);
console.log('| What | ms |\n| --- | --: |');
await time('Open the list, on a new server', () => page.goto(dashboard.url).then(() => shown('100 of 2,000')));
await time('Reload it', () => page.reload().then(() => shown('100 of 2,000')));
await time('Sort it', () => page.click('th button:has-text("dims")').then(() => shown('r0-0')));
await time('Filter it', () => page.fill('[type=search]', 'dims>12').then(() => shown('100 of 1,000')));
await Promise.all([browser.close(), dashboard.close()]);
const options = { env: { ...process.env, IMRU_HOME: home } };
await time('`imru runs --sort`', () =>
  execFileSync(process.execPath, [path('packages/cli/bin/imru.js'), 'runs', '--sort', 'distance'], options),
);
