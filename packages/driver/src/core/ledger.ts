import type { Counts, TaskId } from '#api/report.js';
import type { EvaluatorId } from '#protocol/messages.js';
import type { Move } from '#store/events.js';

/** Keeps the counts. Every started task ends once: completed, failed or lost. */
export class Ledger {
  private readonly totals: Counts;
  private readonly open = new Map<EvaluatorId, Set<TaskId>>();

  /** Tasks that `past` leaves open were lost with their driver. */
  constructor(past: Counts) {
    this.totals = { ...past, lostTasks: past.startedTasks - past.completedTasks - past.failedTasks };
  }

  get counts(): Counts {
    return { ...this.totals };
  }

  /** The counts as they will be if every open task completes. */
  get expected(): Counts {
    const { startedTasks, failedTasks, lostTasks } = this.totals;
    return { ...this.totals, completedTasks: startedTasks - failedTasks - lostTasks };
  }

  /** The number of the latest attempt, or -1. */
  get attempt(): number {
    return this.totals.attempts - 1;
  }

  get allEnded(): boolean {
    return this.open.size === 0;
  }

  /** The evaluators that have not yet stopped. */
  get busy(): EvaluatorId[] {
    return [...this.open.keys()];
  }

  openAttempt(placement: { evaluator: EvaluatorId; tasks: TaskId[] }[]): void {
    this.totals.attempts++;
    for (const { evaluator, tasks } of placement) {
      this.open.set(evaluator, new Set(tasks));
      this.totals.startedTasks += tasks.length;
    }
  }

  /** The task goes on elsewhere: none starts, and none ends. */
  moved({ partition, from, to }: Move): void {
    this.open.get(from)!.delete(partition);
    this.open.get(to)!.add(partition);
  }

  taskFailed(evaluator: EvaluatorId, task: TaskId): void {
    if (this.open.get(evaluator)?.delete(task)) this.totals.failedTasks++;
  }

  stopped(evaluator: EvaluatorId): void {
    this.totals.completedTasks += this.close(evaluator);
  }

  evaluatorFailed(evaluator: EvaluatorId): void {
    this.totals.failedEvaluators++;
    this.totals.lostTasks += this.close(evaluator);
  }

  private close(evaluator: EvaluatorId): number {
    const tasks = this.open.get(evaluator)?.size ?? 0;
    this.open.delete(evaluator);
    return tasks;
  }
}
