import type { EvaluatorId } from '#protocol/ids.js';
import type { StartMappers, StartUpdate } from '#protocol/messages.js';
import type { Settle } from '#protocol/move-messages.js';
import { noRoutes, planRoutes } from '#protocol/routes.js';
import type { Checkpoint } from '#store/checkpoints.js';
import { lapMsOf } from './balance/laps.js';
import { helloOf, memberOf, tasksOf } from './pool.js';
import type { Pool } from './pool.js';
import type { CoreConfig } from './types.js';

/**
 * For how many new rounds evaluators announce the tasks that they enter. A crash that repeats does so in the round after
 * the last finished one, and the driver may hear of that round a little late.
 */
const ANNOUNCED_ROUNDS = 3;

export interface Beginning {
  attempt: number;
  /** The highest round that the run has finished. */
  highestRound: number;
  from: 'initialize' | 'held' | Checkpoint;
}

/** Gives each evaluator's routes and peers. One with no partitions has none. */
export function wiringOf(config: CoreConfig, pool: Pool): (id: EvaluatorId) => Pick<Settle, 'routes' | 'peers'> {
  const owners = Array.from<EvaluatorId>({ length: config.parts.length });
  for (const slot of pool.working) for (const partition of slot.partitions) owners[partition] = memberOf(slot).id;
  const helloFrom = (id: EvaluatorId) => helloOf(pool.member(id));
  const plans = planRoutes(
    { update: memberOf(pool.update).id, owners, hostOf: (id) => helloFrom(id).host },
    config.fanOut,
  );
  return (id) => {
    const { routes, peers } = plans.get(id) ?? noRoutes();
    return { routes, peers: [...peers].map((peer) => [peer, helloFrom(peer).address]) };
  };
}

/** What each evaluator is told when an attempt begins. Each gets its own part alone, so the total is linear. */
export function startMessages(
  config: CoreConfig,
  pool: Pool,
  { attempt, highestRound, from }: Beginning,
): [EvaluatorId, StartMappers | StartUpdate][] {
  const wiring = wiringOf(config, pool);
  const evaluators = pool.working.length - 1;
  const lapMs = config.balance === false || evaluators === 1 ? undefined : lapMsOf(evaluators, config.parts.length);
  const faults = config.faults.filter((fault) => attempt - config.past.counts.attempts < fault.attempts);
  const checkpoint = typeof from === 'string' ? undefined : from;

  return pool.working.map((slot) => {
    const { id, loaded } = memberOf(slot);
    const common = {
      evaluator: id,
      attempt,
      ...wiring(id),
      faults: faults.filter((fault) => tasksOf(slot).includes(fault.task)),
      announceUntilRound: highestRound + ANNOUNCED_ROUNDS,
    };
    if (slot === pool.update) {
      return [
        id,
        {
          ...common,
          type: 'start-update',
          from: typeof from === 'string' ? from : from.position,
          lapMs,
          roundLimit: config.roundLimit,
        },
      ];
    }
    const partitions = slot.partitions.map((index) => ({
      index,
      part: loaded.has(index) ? undefined : config.parts[index],
      snapshot: checkpoint?.snapshots[index],
    }));
    return [id, { ...common, type: 'start-mappers', partitions, round: checkpoint?.position.round ?? 0 }];
  });
}
