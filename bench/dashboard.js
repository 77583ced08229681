// How the dashboard does on 100,000 rounds of 64 evaluators: `node bench/dashboard.js [--keep DIR]`. It needs chromium.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { serveDashboard } from '#dashboard/server/serve.js';
import { writeLongRun } from '../test/browser/long-run.js';
import { launchChromium } from './chromium.js';
import { median, short } from './statistics.js';

const FRAMES = 60;

const { keep } = parseArgs({ options: { keep: { type: 'string' } } }).values;
const home = keep ? resolve(keep) : mkdtempSync(join(tmpdir(), 'bench-'));
if (!keep) process.on('exit', () => rmSync(home, { recursive: true, force: true }));

const before = performance.now();
const { folder, runMs } = await writeLongRun(home, { rounds: 100_000, evaluators: 64 });
const megabytes = (name) => short(statSync(folder.file(name)).size / 1e6);
console.log(`Wrote ${short(runMs / 1000)} s of a run in ${short((performance.now() - before) / 1000)} s:`);
console.log(`trace.bin has ${megabytes('trace.bin')} MB, and events.jsonl ${megabytes('events.jsonl')} MB.\n`);

const browser = await launchChromium();

/** With a new server, which has read nothing yet. */
async function open(tab, selector, use) {
  const dashboard = await serveDashboard(home);
  const page = await browser.newPage({ viewport: { width: 1440, height: 1400 } });
  await page.goto(`${dashboard.url}#/runs/${folder.runId}/${tab}`);
  await page.locator(selector).first().waitFor();
  const ms = await page.evaluate(async () => (await new Promise(requestAnimationFrame), performance.now()));
  console.log(`| Open the ${tab} | ${short(ms)} | |`);
  await use?.(page);
  await page.close();
  await dashboard.close();
}

/** The time of each frame, with one turn of the wheel in each. */
function turnWheel(canvas, { frames, place, wheel }) {
  const { left, width, top } = canvas.getBoundingClientRect();
  const event = { ...wheel, clientX: left + place * width, clientY: top, cancelable: true };
  const times = [];
  return new Promise((done) => {
    const turn = () => {
      if (times.push(performance.now()) > frames) return done(times.slice(1).map((time, i) => time - times[i]));
      canvas.dispatchEvent(new WheelEvent('wheel', event));
      requestAnimationFrame(turn);
    };
    requestAnimationFrame(turn);
  });
}

console.log('| What | Median, ms | Slowest, ms |\n| --- | --: | --: |');
await open('overview', '.chart canvas');
await open('timeline', '.gantt canvas[width]', async (page) => {
  const moves = {
    'zooming from the whole run to a round': { place: 0.9985, wheel: { ctrlKey: true, deltaY: -26 } },
    'panning there': { place: 0.5, wheel: { deltaX: -100 } },
  };
  for (const [name, move] of Object.entries(moves)) {
    const times = await page.locator('.gantt canvas').evaluate(turnWheel, { frames: FRAMES, ...move });
    console.log(`| A frame, ${name} | ${short(median(times))} | ${short(Math.max(...times))} |`);
  }
});
await browser.close();
