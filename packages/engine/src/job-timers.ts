import timers from 'node:timers';
import promises from 'node:timers/promises';

/** Dead timers are forgotten whenever the list has doubled. */
const FIRST_SWEEP = 1024;

/** What a job's code gets in place of Node's own, by each way in which it can reach a timer. */
export interface Timers {
  readonly globals: Readonly<Record<string, unknown>>;
  /** By the name without `node:`. */
  readonly modules: ReadonlyMap<string, object>;
}

/** The timers that a job's code sets. They end with its run, even those that would not keep a process alive. */
export class JobTimers {
  private set: WeakRef<NodeJS.Timeout>[] = [];
  private sweepAt = FIRST_SWEEP;
  private clearings = 0;
  readonly functions: Timers;

  constructor() {
    const watched = { setTimeout: this.watch(timers.setTimeout), setInterval: this.watch(timers.setInterval) };
    const standIns = new Map<unknown, unknown>([
      [timers.setTimeout, watched.setTimeout],
      [timers.setInterval, watched.setInterval],
    ]);
    // The real globals stay as they are, since Node's own `fetch` keeps timers from run to run.
    const global = new Proxy(globalThis, {
      get(target, key) {
        const value: unknown = Reflect.get(target, key);
        return standIns.get(value) ?? value;
      },
      set: (target, key, value) => Reflect.set(target, key, value),
    });
    const sleep = (...args: Parameters<typeof promises.setTimeout>) => this.within(promises.setTimeout(...args));
    this.functions = {
      globals: { ...watched, globalThis: global, global },
      modules: new Map<string, object>([
        ['timers', { ...timers, ...watched }],
        ['timers/promises', { ...promises, setTimeout: sleep }],
      ]),
    };
  }

  clear(): void {
    this.clearings++;
    for (const timer of this.set.splice(0)) clearTimeout(timer.deref());
  }

  /** A wait that outlasts its run never ends. */
  private async within<Value>(wait: Promise<Value>): Promise<Value> {
    const { clearings } = this;
    const value = await wait;
    return clearings === this.clearings ? value : new Promise(() => {});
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
