import { InputError } from '#api';
import { NameIndex } from '#data';
import { lookUp } from '#predict/names.js';
import { widthOf } from './batch.js';
import type { Side } from './batch.js';
import type { FactorsByName, Settings } from './params.js';
import type { SideTally } from './sides.js';

/** Earlier factors and biases where there are some. Other factors are what `draw` gives, and other biases 0. */
export function startSide(
  tally: SideTally,
  params: Settings,
  earlier: FactorsByName | undefined,
  biases: Readonly<Record<string, number>> | undefined,
  draw: () => number,
): Side {
  const names = NameIndex.unpack(tally.names);
  const [{ rank }, width] = [params, widthOf(params)];
  const factors = new Float64Array(names.length * width);
  // Drawn in the order of the names, so that the order of the rows does not choose the start.
  const order = names.map((_, i) => i).sort((a, b) => (names[a]! < names[b]! ? -1 : 1));
  for (const i of order) {
    const row = (earlier && lookUp(earlier, names[i]!)) ?? Array.from({ length: rank }, draw);
    if (row.length !== rank) {
      throw new InputError(`--rank is ${rank}, but the model to start from has rank ${row.length}; make them equal`);
    }
    factors.set(row, i * width);
    if (biases) factors[i * width + rank] = lookUp(biases, names[i]!) ?? 0;
  }
  if (earlier && !names.some((name) => Object.hasOwn(earlier, name))) {
    throw new InputError('the model to start from has none of these users, or none of these items');
  }
  return { names: tally.names, shared: Uint8Array.from(tally.counts.partitions, (count) => +(count > 1)), factors };
}
