import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import type { TaskId } from '#api/report.js';

interface Followed {
  task: TaskId;
  announce: boolean;
  underWay: boolean;
}

/**
 * Knows whose callback runs while several tasks are under way. It says so before the callback starts, since one that
 * hangs or kills the process gives no later chance.
 */
export class TaskContext {
  private readonly storage = new AsyncLocalStorage<Followed>();
  private readonly hook = createHook({
    before: () => {
      const followed = this.storage.getStore();
      if (followed?.underWay) this.onEnter(followed.task, followed.announce);
    },
  });
  private underWay = 0;

  constructor(private readonly onEnter: (task: TaskId, announce: boolean) => void) {}

  async follow<T>(task: TaskId, announce: boolean, work: () => Promise<T>): Promise<T> {
    const followed = { task, announce, underWay: true };
    if (this.underWay++ === 0) this.hook.enable();
    try {
      return await this.storage.run(followed, work);
    } finally {
      followed.underWay = false;
      // Hooks slow every promise in the process, so they are on only while they are needed.
      if (--this.underWay === 0) {
        this.hook.disable();
        this.storage.disable();
      }
    }
  }
}
