import type { Affinity } from '#protocol/messages.js';
import { heldBytes, roleOf } from './process.js';
import type { Process, Role } from './process.js';
import type { Need } from './types.js';

/** Pairs needs with free processes, by the data that those hold. A need that is left out takes a new process. */
export function match(needs: readonly Need[], free: readonly Process[], affinity?: Affinity): Map<Need, Process> {
  const pairs = new Map<Need, Process>();
  const isLate = ({ phase }: Process): number => Number(phase === 'starting');
  const left = new Set(free.toSorted((a, b) => isLate(a) - isLate(b) || heldBytes(a) - heldBytes(b)));
  const pair = (need: Need | undefined, process: Process): void => {
    if (need && !pairs.has(need) && left.delete(process)) pairs.set(need, process);
  };
  // In the order of their launch, as a runtime puts neighbouring partitions on one host.
  const deal = (role: Role, fits: (process: Process) => boolean): void => {
    const unmet = needs.filter((need) => !pairs.has(need) && roleOf(need.slot) === role);
    const chosen = [...left].filter(fits).slice(0, unmet.length);
    chosen.sort((a, b) => a.id - b.id).forEach((process, i) => pair(unmet[i], process));
  };

  for (const { need, process } of affinity ? bestFirst(needs, free, affinity) : []) pair(need, process);
  // The update task and a spare have no use for held data, and would keep it from the runs that have.
  const isEmpty = ({ holdings }: Process): boolean => holdings.length === 0;
  deal('update', (process) => process.role === 'update' && isEmpty(process));
  deal('mapper', (process) => process.role === 'mapper' || !isEmpty(process));
  deal('mapper', () => true);
  deal('update', isEmpty);
  deal('spare', isEmpty);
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
