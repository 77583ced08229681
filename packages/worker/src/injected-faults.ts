import type { TaskId } from '#api/report.js';
import { taskName } from '#engine/failure.js';
import type { Fault, FaultPoint } from '#protocol/faults.js';
import type { Ports } from './ports.js';

/** The faults that `--fault` asks of one evaluator in one attempt. */
export class InjectedFaults {
  /** For each fault, how often its task has reached its point. */
  private readonly calls: number[];

  constructor(
    private readonly faults: readonly Fault[],
    private readonly ports: Ports,
  ) {
    this.calls = faults.map(() => 0);
  }

  /** Fires the faults that are due. */
  reach(task: TaskId, point: FaultPoint): void {
    this.faults.forEach((fault, i) => {
      if (fault.task !== task || fault.at !== point || ++this.calls[i]! !== fault.call) return;
      if (fault.action === 'throw') throw new Error(`injected fault in ${taskName(task)} at ${point}`);
      this.ports.enter(task, true);
      this.ports.injectFault(fault.action);
    });
  }
}
