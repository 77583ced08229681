import { median, short } from './statistics.js';

/** Medians this close are a tie even when every turn agrees, since runs differ by more than turns do. */
const TIE_RATIO = 1.05;

/** A title that ends in `>` heads a column of figures. */
export function markdownTable(titles, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  const rules = titles.map((title) => (title.endsWith('>') ? '--:' : '---'));
  return [titles.map((title) => title.replace(/>$/, '')), rules, ...rows].map(line).join('\n');
}

export const holds = (isMet) => (isMet ? 'holds' : '**fails**');

export function rangeOf(times) {
  return times.length === 1 ? '' : `${short(Math.min(...times))}–${short(Math.max(...times))}`;
}

/** How many times longer than imru a contender takes, and whether the turns of either differ by as great a factor. */
export function judge(ours, theirs) {
  const ratio = median(theirs) / median(ours);
  const spread = Math.max(...[ours, theirs].map((times) => Math.max(...times) / Math.min(...times)));
  const tie = Math.max(ratio, 1 / ratio) <= Math.max(spread, TIE_RATIO);
  const verdict = tie ? 'tie' : ratio > 1 ? `${short(ratio)}× faster` : `${short(1 / ratio)}× slower`;
  return { ratio, tie, verdict };
}

/** `results` are `{ title, counts, unit, engines }`, and an engine is `{ name, times, remark }`. imru is the first. */
export function comparisonTable(results) {
  const rows = results.flatMap(({ title, counts = '', unit, engines }) =>
    engines.map(({ name, times, remark }, i) => {
      const aside = unit ? `${(median(times) / unit.ms).toFixed(2)} ${unit.name}` : remark;
      const figures = [aside ? `${name} (${aside})` : name, times.length, short(median(times)), rangeOf(times)];
      if (i === 0) return [title, counts, ...figures, ''];
      return ['', '', ...figures, judge(engines[0].times, times).verdict.replace(/.*slower/, '**$&**')];
    }),
  );
  return markdownTable(['Work', 'Counts', 'Engine', 'Turns>', 'Median, ms>', 'Range, ms>', 'imru is'], rows);
}

/** One line for each result that names the peers of its `headline`. */
export function headlineTable(results) {
  const rows = results
    .filter(({ headline }) => headline)
    .map(({ title, headline, engines: [ours, ...others] }) => {
      const verdicts = others
        .filter(({ name }) => headline.includes(name))
        .map(({ name, times }) => {
          const { tie, verdict } = judge(ours.times, times);
          return tie ? `level with ${name}` : `${verdict} than ${name}`;
        });
      return [title, `${short(median(ours.times))} ms`, verdicts.join(', ')];
    });
  return markdownTable(['Work', 'imru>', 'Beside'], rows);
}
