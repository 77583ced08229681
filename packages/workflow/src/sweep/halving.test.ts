import { expect, test } from 'vitest';
import { Curve } from './curve.js';
import { stopByHalving } from './halving.js';

/** Runs trials of 16 reports one after another, a report in every third round. Gives the report at which each stopped. */
function stopsOf(lossesAt, direction = 'minimize') {
  const curves = [];
  return lossesAt.map((lossAt) => {
    const rivals = [...curves];
    const curve = new Curve({ metric: 'm', direction }, (own) => stopByHalving(own, rivals));
    for (let round = 1; round <= 48; round++) {
      const loss = lossAt(round / 3);
      curve.add({ round, metrics: round % 3 === 0 ? { m: direction === 'minimize' ? loss : -loss } : undefined });
    }
    curve.status = curve.stopped ? 'stopped' : Number.isNaN(curve.last.value) ? 'failed' : 'succeeded';
    curves.push(curve);
    return curve.stopped ? curve.last.round / 3 : curve.status;
  });
}

const flat = (loss) => () => loss;

test.each([
  ['the best third go on', [5, 6, 4, 4.5, 7, 4.7].map(flat), ['succeeded', 2, 'succeeded', 4, 2, 2]],
  ['equals go on', [1, 1, 1].map(flat), ['succeeded', 'succeeded', 'succeeded']],
  ['each rung judges anew', [flat(5), (n) => (n < 8 ? 1 : 9), (n) => (n < 4 ? 0 : 9)], ['succeeded', 8, 4]],
  ['a trial that is behind but gains fast goes on', [flat(5), (n) => 11 / n], ['succeeded', 'succeeded']],
  ['so does a steady slow starter', [flat(5), (n) => 1 + 20 * 0.8 ** n], ['succeeded', 'succeeded']],
  ['one whose gains have dried up stops', [flat(5), (n) => 6 + 40 * 0.3 ** n], ['succeeded', 4]],
  ['one that leads but is getting worse stops', [flat(5), (n) => 3 + n / 2], ['succeeded', 2]],
  ['NaN ranks last', [flat(5), flat(NaN)], ['succeeded', 2]],
  ['a failed leader is no rival', [flat(5), (n) => (n < 16 ? 1 : NaN), flat(4)], ['succeeded', 'failed', 'succeeded']],
])('%s', (_, trials, stops) => {
  for (const direction of ['minimize', 'maximize']) expect(stopsOf(trials, direction)).toEqual(stops);
});
