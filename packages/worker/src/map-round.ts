import { SharedInput } from '#engine/map-task.js';
import type { MapTask } from '#engine/map-task.js';
import { liftOutput } from '#engine/partial.js';
import { Phase } from '#engine/spans.js';
import type { Arrival } from '#protocol/round.js';
import type { Attempt } from './attempt.js';
import { mapOverlapping } from './overlap.js';
import type { Turn } from './overlap.js';
import type { Stopwatch } from './stopwatch.js';

/** What lasts from round to round. */
export interface Mapping {
  attempt: Attempt;
  tasks: ReadonlyMap<number, MapTask>;
  stopwatch: Stopwatch;
  chunkBytes: number;
}

interface MapRound {
  input: SharedInput;
  /** The maps that have yet to return. */
  left: number;
  /** Present if the mappers are to take snapshots. */
  saved?: { snapshots: [number, Uint8Array][]; costMs: number };
  turn: Turn;
}

/** Runs a round's maps, in partition order and one at a time unless the job has `concurrency`, and hands in their outputs. */
export async function mapRound(mapping: Mapping, arrival: Arrival): Promise<void> {
  const { attempt, tasks } = mapping;
  const { round } = arrival;
  const concurrency = Math.min(attempt.scope.job.concurrency ?? 1, tasks.size);
  const work: MapRound = {
    input: new SharedInput(arrival.value, round, concurrency > 1),
    left: tasks.size,
    saved: arrival.snapshot ? { snapshots: [], costMs: 0 } : undefined,
    turn: (phase, index, now) => attempt.spans?.begin(phase, index, round, now),
  };
  // V8 may have moved the promise that brought `arrival` to the old generation, which would keep the input alive.
  arrival.value = undefined;
  mapping.stopwatch.startRound();
  if (concurrency > 1) {
    await mapOverlapping(attempt, round, tasks, concurrency, async (index, task, turn) => {
      work.turn = turn;
      await mapOne(mapping, work, index, task, attempt.ports.now());
    });
  } else {
    for (const index of tasks.keys()) {
      if (attempt.needsBreath()) await attempt.breathe();
      const startedAt = attempt.enter(index, Phase.map, round);
      try {
        const pending = mapOne(mapping, work, index, tasks.get(index)!, startedAt);
        if (pending) await pending;
      } catch (error) {
        throw attempt.blame(index, error);
      } finally {
        attempt.leave();
      }
    }
  }
  if (work.saved) attempt.ports.tell({ type: 'snapshots', attempt: attempt.scope.attempt, round, ...work.saved });
}

/** It makes a promise only if it has to wait: for a short map, promises would be much of the time. */
function mapOne(
  mapping: Mapping,
  work: MapRound,
  index: number,
  task: MapTask,
  startedAt: number,
): Promise<void> | undefined {
  mapping.attempt.faults?.reach(index, 'broadcast');
  mapping.attempt.faults?.reach(index, 'map');
  const output = task.map(work.input);
  if (typeof (output as PromiseLike<unknown> | undefined)?.then !== 'function')
    return handIn(mapping, work, index, output, startedAt);
  return Promise.resolve(output).then((value) => handIn(mapping, work, index, value, startedAt));
}

function handIn(
  mapping: Mapping,
  work: MapRound,
  index: number,
  output: unknown,
  startedAt: number,
): Promise<void> | undefined {
  const { attempt, chunkBytes } = mapping;
  const now = attempt.ports.now();
  mapping.stopwatch.add(index, now - startedAt);
  work.turn(Phase.reduce, index, now);
  // The last output needs no copy: none of the job's code that could reuse its arrays runs before they are sent.
  const borrow = --work.left === 0 && !work.saved;
  const partial = liftOutput(attempt.scope.job.reduce, output, { chunkBytes, borrow });
  if (work.saved) return takeSnapshot(mapping, work, work.saved, index).then(() => contribute(attempt, index, partial));
  contribute(attempt, index, partial);
  return undefined;
}

function contribute(attempt: Attempt, index: number, partial: unknown): void {
  attempt.faults?.reach(index, 'reduce');
  attempt.exchange.contribute(index, partial);
}

async function takeSnapshot(
  { attempt, tasks }: Mapping,
  { turn }: MapRound,
  saved: NonNullable<MapRound['saved']>,
  index: number,
): Promise<void> {
  const before = attempt.ports.now();
  turn(Phase.checkpoint, index);
  saved.snapshots.push([index, await tasks.get(index)!.snapshot()]);
  saved.costMs += attempt.ports.now() - before;
  turn(Phase.reduce, index);
}
