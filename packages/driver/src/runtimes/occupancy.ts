import type { ProcessId } from '#protocol/launch.js';
import type { Runtime } from './runtime.js';

/** One run's part in a table of the hosts' slots that several runs share. */
export interface Occupancy {
  /** The evaluators of all the runs that take a slot there. */
  usedOn(host: string): number;
  seat(evaluator: ProcessId, host: string): void;
}

/** `runtime`, for runs that go on side by side: each places its evaluators knowing where the others' are. */
export function shareRuntime(runtime: Runtime): Runtime {
  const runs = new Set<Map<ProcessId, string>>();
  const usedOn = (host: string): number =>
    [...runs].flatMap((run) => [...run.values()]).filter((it) => it === host).length;
  return {
    name: runtime.name,
    check: (context) => runtime.check(context),
    async open(context) {
      const seats = new Map<ProcessId, string>();
      const cluster = await runtime.open({
        ...context,
        occupancy: { usedOn, seat: (evaluator, host) => void seats.set(evaluator, host) },
        onExit(evaluator, ...how) {
          seats.delete(evaluator);
          context.onExit(evaluator, ...how);
        },
      });
      runs.add(seats);
      const { evaluators, spares, chunkBytes, platform } = cluster;
      return {
        evaluators,
        spares,
        chunkBytes,
        platform,
        launchTimeoutMs: (count) => cluster.launchTimeoutMs(count),
        launch: (evaluator, slot) => cluster.launch(evaluator, slot),
        kill(evaluator, failed) {
          // Its replacement is placed before its exit is heard of.
          seats.delete(evaluator);
          cluster.kill(evaluator, failed);
        },
        close: () => cluster.close().finally(() => runs.delete(seats)),
      };
    },
  };
}
