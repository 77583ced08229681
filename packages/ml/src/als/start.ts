import { InputError } from '#api';
import { NameIndex } from '#data';
import { lookUp } from '../names/by-name.js';
import type { Side } from './batch.js';
import type { SideTally } from './mapper.js';
import type { FactorsByName } from './params.js';

/** Earlier factors where there are some, and otherwise what `draw` gives. */
export function startSide(
  tally: SideTally,
  rank: number,
  earlier: FactorsByName | undefined,
  draw: () => number,
): Side {
  const names = NameIndex.unpack(tally.names);
  const factors = new Float64Array(names.length * rank);
  // Drawn in the order of the names, so that the order of the rows does not choose the start.
  const order = names.map((_, i) => i).sort((a, b) => (names[a]! < names[b]! ? -1 : 1));
  for (const i of order) {
    const row = (earlier && lookUp(earlier, names[i]!)) ?? Array.from({ length: rank }, draw);
    if (row.length !== rank) {
      throw new InputError(`--rank is ${rank}, but the model to start from has rank ${row.length}; make them equal`);
    }
    factors.set(row, i * rank);
  }
  if (earlier && !names.some((name) => Object.hasOwn(earlier, name))) {
    throw new InputError('the model to start from has none of these users, or none of these items');
  }
  return { names: tally.names, shared: Uint8Array.from(tally.counts.partitions, (count) => +(count > 1)), factors };
}
