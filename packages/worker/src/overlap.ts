import type { MapTask } from '#engine/map-task.js';
import type { Phase } from '#engine/spans.js';
import type { Attempt } from './attempt.js';
import { SharedSpans } from './shared-spans.js';

/** Says that a partition's work enters another phase. */
export type Turn = (phase: Phase, index: number, now?: number) => void;

/** Maps one partition and hands in its output. */
export type MapOne = (index: number, task: MapTask, turn: Turn) => Promise<void>;

/** Runs a round's maps, up to `limit` at once. It returns when none is under way, also if the attempt has halted. */
export async function mapOverlapping(
  attempt: Attempt,
  round: number,
  tasks: ReadonlyMap<number, MapTask>,
  limit: number,
  mapOne: MapOne,
): Promise<void> {
  const { ports, announce } = attempt;
  const spans = attempt.spans && new SharedSpans(attempt.spans, round, () => ports.now());
  const turn = (phase: Phase, index: number): void => spans?.turn(index, phase);
  const underWay = new Set<number>();
  let onEnd: (() => void) | undefined;
  const untilFewerThan = async (count: number): Promise<void> => {
    while (underWay.size >= count) await new Promise<void>((resolve) => (onEnd = resolve));
  };
  const run = async (index: number, task: MapTask): Promise<void> => {
    underWay.add(index);
    ports.enter(index, announce);
    spans?.start(index);
    await ports.follow(index, announce, () => mapOne(index, task, turn)).catch((error) => attempt.fail(index, error));
    spans?.turn(index, undefined);
    underWay.delete(index);
    // If the round now hangs, the map that has waited longest is the likeliest cause.
    ports.enter(underWay.values().next().value, announce);
    onEnd?.();
  };
  for (const [index, task] of tasks) {
    await untilFewerThan(limit);
    // A map that never waits thus has its output copied before the next starts, as it would without `concurrency`.
    await ports.breathe();
    if (attempt.halted) break;
    void run(index, task);
  }
  await untilFewerThan(1);
}
