import timers from 'node:timers';

/** Dead timers are forgotten whenever the list has doubled. */
const FIRST_SWEEP = 1024;

export type Timers = Pick<typeof timers, 'setTimeout' | 'setInterval'>;

/** The timers that a job's code sets. They end with its run, even those that would not keep a process alive. */
export class JobTimers {
  private set: WeakRef<NodeJS.Timeout>[] = [];
  private sweepAt = FIRST_SWEEP;
  readonly functions: Timers = {
    setTimeout: this.watch(timers.setTimeout),
    setInterval: this.watch(timers.setInterval),
  };

  clear(): void {
    for (const timer of this.set.splice(0)) clearTimeout(timer.deref());
  }

  /** A proxy keeps what `util.promisify` looks for. */
  private watch<Start extends (...args: never[]) => NodeJS.Timeout>(start: Start): Start {
    return new Proxy(start, { apply: (target, _, args: never[]) => this.note(target(...args)) });
  }

  private note(timer: NodeJS.Timeout): NodeJS.Timeout {
    if (this.set.push(new WeakRef(timer)) >= this.sweepAt) {
      this.set = this.set.filter((other) => other.deref());
      this.sweepAt = Math.max(FIRST_SWEEP, 2 * this.set.length);
    }
    return timer;
  }
}
