import { badOption } from '#api/errors.js';
import type { ProcessId } from '#protocol/launch.js';
import type { Occupancy } from './occupancy.js';

/** What a placement is told of one host. */
export interface HostLoad {
  readonly name: string;
  readonly slots: number;
  /** The evaluators that are on it now. */
  readonly used: number;
  /** Whether it has failed lately. A host rests longer with each failure. */
  readonly resting: boolean;
}

/** Chooses hosts for evaluators. It never changes a result. */
export interface Placement {
  /** One host's name for each of `count` evaluators, which take the partitions in that order. `hosts` is never empty. */
  place(count: number, hosts: readonly HostLoad[]): string[];
}

/** Spreads by free slots, and keeps each host's evaluators together, so that its partitions are adjacent. */
export const spread: Placement = {
  place(count, hosts) {
    const fresh = hosts.filter(({ resting }) => !resting);
    const loads = (fresh.length > 0 ? fresh : hosts).map((host) => ({ ...host, added: 0 }));
    // Once every slot is taken, hosts are overfilled in proportion to their slots.
    const room = ({ slots, used, added }: (typeof loads)[number]): number =>
      used + added < slots ? slots - used - added : -(used + added + 1) / slots;
    for (let i = 0; i < count; i++) loads.reduce((best, other) => (room(other) > room(best) ? other : best)).added++;
    return loads.flatMap(({ name, added }) => Array<string>(added).fill(name));
  },
};

/** Pairs the launches of one moment with their hosts' names. */
export function placeLaunches<Launch extends { id: ProcessId; slot?: number }>(
  placement: Placement,
  launches: Launch[],
  hosts: HostLoad[],
  occupancy?: Occupancy,
): [Launch, string][] {
  // An update evaluator mostly waits, so it takes no slot: it joins the partitions that are launched behind it.
  const joins = (i: number): boolean => launches[i]!.slot === 0 && i < launches.length - 1;
  const loads = occupancy ? hosts.map((host) => ({ ...host, used: occupancy.usedOn(host.name) })) : hosts;
  const names = placement.place(launches.filter((_, i) => !joins(i)).length, loads);
  let placed = 0;
  return launches.map((launch, i) => {
    const name = names[joins(i) ? placed : placed++];
    if (launch.slot !== 0) occupancy?.seat(launch.id, name!);
    if (hosts.some((host) => host.name === name)) return [launch, name!];
    throw badOption(`the placement chose ${JSON.stringify(name)}, which is not among the hosts it was given`);
  });
}
