import { cpus } from 'node:os';
import { median, short } from './statistics.js';

/** How many times longer than imru a contender takes. */
export function ratioOf(figures, name) {
  return median(figures.get(name)) / median(figures.get('imru'));
}

/** `results` are `{ title, figures }`, where `figures` maps each contender to its times. */
export function printTable(results, turns) {
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}, ${turns} turns\n`);
  console.log('| Work | Engine | Median, ms | Range, ms | imru is |\n| --- | --- | --: | --: | --- |');
  for (const { title, figures } of results) {
    for (const [name, times] of figures) {
      const ratio = ratioOf(figures, name);
      const verdict = ratio >= 1 ? `${short(ratio)}× faster` : `**${short(1 / ratio)}× slower**`;
      const spread = `${short(Math.min(...times))}–${short(Math.max(...times))}`;
      const own = name === 'imru';
      console.log(`| ${[own ? title : '', name, short(median(times)), spread, own ? '' : verdict].join(' | ')} |`);
    }
  }
}
