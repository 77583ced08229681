import type { Affinity } from '#protocol/messages.js';
import { heldBytes } from './process.js';
import type { Process } from './process.js';
import type { Need } from './types.js';

/** Pairs needs with free processes, by the data that those hold. A need that is left out takes a new process. */
export function match(needs: readonly Need[], free: readonly Process[], affinity?: Affinity): Map<Need, Process> {
  const pairs = new Map<Need, Process>();
  const left = new Set(free.toSorted((a, b) => heldBytes(a) - heldBytes(b)));
  const pair = (need: Need, process: Process | undefined): void => {
    if (process && !pairs.has(need) && left.delete(process)) pairs.set(need, process);
  };
  const emptiest = (fits: (process: Process) => boolean): Process | undefined => {
    for (const process of left) if (fits(process)) return process;
    return undefined;
  };

  for (const { need, process } of affinity ? bestFirst(needs, free, affinity) : []) pair(need, process);
  const working = needs.filter(({ slot }) => slot !== undefined);
  for (const need of working)
    pair(
      need,
      emptiest(({ forUpdate }) => forUpdate === (need.slot === 0)),
    );
  for (const need of working)
    pair(
      need,
      emptiest(() => true),
    );
  // A spare would keep held data from the runs that want it.
  for (const need of needs)
    pair(
      need,
      emptiest(({ holdings }) => holdings.length === 0),
    );
  return pairs;
}

/** Only an evaluator can tell whether a key is the same. It all but surely is, if what the key was made from is. */
function likenessOf(held: Affinity, wanted: Affinity): number {
  if (held.loader !== wanted.loader) return 0;
  const params = new Map(wanted.params);
  return held.plan === wanted.plan && held.params.every(([name, hash]) => params.get(name) === hash) ? 1 : 0.001;
}

function bestFirst(needs: readonly Need[], free: readonly Process[], wanted: Affinity) {
  const needOf = new Map(needs.flatMap((need) => need.partitions.map((partition) => [partition, need] as const)));
  const scored = free.flatMap((process) => {
    const likeness = new Map<number, number>();
    for (const { affinity, partitions } of process.holdings) {
      const alike = likenessOf(affinity, wanted);
      if (alike === 0) continue;
      for (const partition of partitions) likeness.set(partition, Math.max(alike, likeness.get(partition) ?? 0));
    }
    const scores = new Map<Need, number>();
    for (const [partition, alike] of likeness) {
      const need = needOf.get(partition);
      if (need) scores.set(need, (scores.get(need) ?? 0) + alike);
    }
    return [...scores].map(([need, score]) => ({ need, process, score }));
  });
  return scored.sort((a, b) => b.score - a.score);
}
