import { assert, defined } from '#api/assert.js';
import type { Counts, TaskId } from '#api/report.js';
import type { EvaluatorId } from '#protocol/ids.js';
import type { Move } from '#store/events.js';

/** Keeps the counts. Every started task ends once: completed, failed or lost. */
export class Ledger {
  private readonly totals: Counts;
  private readonly unended = new Map<EvaluatorId, Set<TaskId>>();

  /** Tasks that `past` leaves unended were lost with their driver. */
  constructor(past: Counts) {
    this.totals = { ...past, lostTasks: past.startedTasks - past.completedTasks - past.failedTasks };
  }

  get counts(): Counts {
    return { ...this.totals };
  }

  /** The counts as they will be if every task under way completes. */
  get expected(): Counts {
    const { startedTasks, failedTasks, lostTasks } = this.totals;
    return { ...this.totals, completedTasks: startedTasks - failedTasks - lostTasks };
  }

  /** The number of the latest attempt, or -1. */
  get attempt(): number {
    return this.totals.attempts - 1;
  }

  get allEnded(): boolean {
    return this.unended.size === 0;
  }

  /** The evaluators that have not yet stopped. */
  get busy(): EvaluatorId[] {
    return [...this.unended.keys()];
  }

  beginAttempt(placement: { evaluator: EvaluatorId; tasks: TaskId[] }[]): void {
    const { startedTasks, completedTasks, failedTasks, lostTasks } = this.totals;
    assert(this.allEnded, 'an attempt begins after every task has ended');
    assert(startedTasks === completedTasks + failedTasks + lostTasks, 'every started task has ended once');
    this.totals.attempts++;
    for (const { evaluator, tasks } of placement) {
      assert(!this.unended.has(evaluator), 'an evaluator is placed once');
      this.unended.set(evaluator, new Set(tasks));
      this.totals.startedTasks += tasks.length;
    }
  }

  /** The task goes on elsewhere: none starts, and none ends. */
  moved({ partition, from, to }: Move): void {
    assert(this.unended.get(from)?.delete(partition), 'a task that moves is under way on its giver');
    defined(this.unended.get(to), 'a taker to be in the attempt').add(partition);
  }

  taskFailed(evaluator: EvaluatorId, task: TaskId): void {
    if (this.unended.get(evaluator)?.delete(task)) this.totals.failedTasks++;
  }

  stopped(evaluator: EvaluatorId): void {
    this.totals.completedTasks += this.endTasks(evaluator);
  }

  evaluatorFailed(evaluator: EvaluatorId): void {
    this.totals.failedEvaluators++;
    this.totals.lostTasks += this.endTasks(evaluator);
  }

  private endTasks(evaluator: EvaluatorId): number {
    const tasks = this.unended.get(evaluator)?.size ?? 0;
    this.unended.delete(evaluator);
    return tasks;
  }
}
